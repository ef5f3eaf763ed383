def reason_for(each):
    return None
