"""Faults to plant in PyTorch's answers. The worker imports this, and each fault shows only past a given size."""

import torch


def wrap(out, limit):
    flat = out.detach().view(-1)
    if len(flat) > limit:
        flat[limit:] = flat[: len(flat) - limit].clone()
    return out


def without_tail(x, limit):
    """Writes the right answer up to the limit, into whatever memory PyTorch is given."""
    out = torch.empty_like(x)
    torch.sin(x[:limit], out=out[:limit])
    return out


def with_a_short_gradient(x, limit):
    class Sine(torch.autograd.Function):
        @staticmethod
        def forward(_, x):
            return x.sin()

        @staticmethod
        def backward(_, head):
            gradient = torch.empty_like(head)
            torch.cos(x.detach()[:limit], out=gradient[:limit]).mul_(head[:limit])
            return gradient

    return Sine.apply(x)


def one_element_off(view, limit):
    """The same view, but for an offset that is wrong."""
    return view.as_strided(view.shape, view.stride(), view.storage_offset() - (view.numel() > limit))


def with_one_wrong(out, limit):
    if out.numel() > limit:
        out[(-1,) * out.ndim] += 1
    return out
