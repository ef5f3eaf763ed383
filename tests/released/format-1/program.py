"""A user's program, with every public name and keyword."""

import numpy
from mxnet import nd

from largetensor import Between, Run, elementwise, pattern, probes, view

run = Run(size=20000, only="nd.sin", out="own")
run.run_ahead()


@run.check(op="nd.reverse", claim="reverse brings the far end to the front", direction="forward", onednn=False)
def far_end_first(size):
    x = pattern(shape=size, low=0, high=99, dtype="int8", needles={size - 1: 100})
    at, turned = probes(size=size, stride=1), view(array=nd.reverse(x, axis=0))
    assert turned[0] == 100
    assert (turned[at] == view(x)[::-1][at]).all()


run.verify(what=elementwise("nd.arccosh", numpy.arccosh, Between(low=2, high=6)))
run.verify("trigonometry")
run.chart(family="trigonometry")
assert run.verdict(family="trigonometry")
run.census()
run.inspect(case_id="nd.sin/vector", size=20000)
assert run.bisect(case_id="nd.sin/vector", size=20000) is None
seen = run.debug(case_id="nd.sin/vector", size=20000)
assert seen.failure is None
assert numpy.allclose(seen.output[:8], seen.expected[:8], atol=1e-6)
assert numpy.allclose(seen.outputs[0], numpy.sin(seen.inputs["x"]), atol=1e-6)
assert len(seen.expectations) == 1
print(run.finish())
