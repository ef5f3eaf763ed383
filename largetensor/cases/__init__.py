"""What a case is: an operator record, a layout, its inputs and the call."""
