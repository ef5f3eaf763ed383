import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from largetensor.worker.strided import bytes_spanned, flattened


@given(st.data())
def test_any_view_is_read_as_its_copy_is(data):
    shape = data.draw(st.lists(st.integers(1, 5), min_size=1, max_size=4))
    whole = np.arange(np.prod(shape)).reshape(shape)
    view = whole[tuple(slice(None, None, data.draw(st.sampled_from([1, 2, -1]))) for _ in shape)]
    view = view.transpose(data.draw(st.permutations(range(len(shape)))))
    view = np.broadcast_to(view, (data.draw(st.integers(1, 2)), *view.shape))
    start, stop = (data.draw(st.integers(0, view.size + 1)) for _ in range(2))
    assert flattened(view)[start:stop].tolist() == view.ravel()[start:stop].tolist()
    assert flattened(view)[view.size - 1] == view.ravel()[-1]
    assert bytes_spanned(view) == (view.max() - view.min() + 1) * view.itemsize
