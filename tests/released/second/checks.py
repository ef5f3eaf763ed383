from mxnet import nd

import largetensor
from largetensor import pattern, probes, view


@largetensor.check("nd.reverse", "reverse brings the far end to the front")
def far_end_first(size):
    x, at = pattern(size, 0, 99, "int8"), probes(size)
    assert (view(nd.reverse(x, axis=0))[at] == view(x)[::-1][at]).all()
