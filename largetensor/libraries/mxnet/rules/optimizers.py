"""Updates of weights."""

from largetensor.libraries.mxnet.rules.operators import Operator
from largetensor.rules.calls import Call
from largetensor.rules.rule import INT, STRAY, VALUE, Rule, WayRound

PRELOADED = [
    Operator(f"nd.preloaded_multi_{name}_update(*data)") for name in ("sgd", "sgd_mom", "mp_sgd", "mp_sgd_mom")
]
RMSPROP_ALEX = Operator("nd.rmspropalex_update(weight, grad, n, g, delta)")


def _internal(*names: str) -> list[Operator]:
    return [Operator(f"nd._internal._{name}_update(*data)", f"nd.contrib.{name}_update") for name in names]


LAMB = _internal("multi_lamb", "multi_mp_lamb")
LANS = _internal("multi_lans", "multi_mp_lans")


def has_a_large_weight(c: Call) -> bool:
    return max(each.size for each in c.inputs) > INT


LARGE = "a weight has more than 2^31 elements"
AS_AN_INT = "The kernel takes its position as an `int`."
SKIPS = (
    "The kernel takes its position as an `int`, so it skips the elements from 2^31 to 2^32 "
    "and updates the first ones twice."
)
IN_PARTS = "Update parts of the weight, with the same parts of its gradient and its states."

RULES = [
    Rule("preloaded-index", PRELOADED, LARGE, has_a_large_weight,
         kinds=VALUE, source="src/operator/contrib/preloaded_multi_sgd-inl.h:170", why=AS_AN_INT,
         instead=WayRound("Use `nd.multi_sgd_update` and its kin, which take the rates as numbers.",
                          "nd.multi_sgd_update(x, y, lrs=z.asnumpy().tolist(), wds=w.asnumpy().tolist(), out=out)",
                          "nd.preloaded_multi_sgd_update/vector")),
    Rule("adamw-index", _internal("mp_adamw"), LARGE, has_a_large_weight,
         kinds=STRAY, source="src/operator/contrib/adamw-inl.h:98", why=AS_AN_INT,
         instead=WayRound(IN_PARTS,
                          "out = nd.empty(x.shape, dtype=x.dtype)\n"
                          "cuts = [len(x) * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    parts = [each[a:b] for each in (x, y, z, w, x4)]\n"
                          "    out[a:b] = nd._internal._mp_adamw_update(*parts, x5, eta=1, lr=0.25, beta1=0.75, "
                          "beta2=0.75, epsilon=0.125)",
                          "nd._internal._mp_adamw_update/vector")),
    Rule("multi-adamw-index", _internal("multi_adamw", "multi_mp_adamw"), LARGE, has_a_large_weight,
         kinds=VALUE, source="src/operator/contrib/adamw-inl.h:361", why=SKIPS,
         instead=WayRound(IN_PARTS,
                          "cuts = [len(x) * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    parts = [each[a:b] for each in (x, y, z, w)]\n"
                          "    nd._internal._multi_adamw_update(*parts, x4, out=out[a:b], etas=(1,), lrs=(0.25,), "
                          "wds=(0,), num_weights=1, beta1=0.75, beta2=0.75, epsilon=0.125)",
                          "nd._internal._multi_adamw_update/vector")),
    Rule("adabelief-index", _internal("mp_adabelief"), LARGE, has_a_large_weight,
         kinds=STRAY, source="src/operator/contrib/adabelief-inl.h:98", why=AS_AN_INT,
         instead=WayRound(IN_PARTS,
                          "out = nd.empty(x.shape, dtype=x.dtype)\n"
                          "cuts = [len(x) * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    parts = [each[a:b] for each in (x, y, z, w, x4)]\n"
                          "    out[a:b] = nd._internal._mp_adabelief_update(*parts, x5, eta=1, lr=0.25, beta1=0.75, "
                          "beta2=0.75, epsilon=0.125)",
                          "nd._internal._mp_adabelief_update/vector")),
    Rule("multi-adabelief-index", _internal("multi_adabelief", "multi_mp_adabelief"), LARGE, has_a_large_weight,
         kinds=VALUE, source="src/operator/contrib/adabelief-inl.h:365", why=SKIPS,
         instead=WayRound(IN_PARTS,
                          "cuts = [len(x) * n // 16 for n in range(17)]\n"
                          "for a, b in zip(cuts, cuts[1:]):\n"
                          "    parts = [each[a:b] for each in (x, y, z, w)]\n"
                          "    nd._internal._multi_adabelief_update(*parts, x4, out=out[a:b], etas=(1,), "
                          "lrs=(0.25,), wds=(0,), num_weights=1, beta1=0.75, beta2=0.75, epsilon=0.125)",
                          "nd._internal._multi_adabelief_update/vector")),
    Rule("multi-lamb-index", LAMB, LARGE, has_a_large_weight,
         kinds=VALUE, source="src/operator/contrib/multi_lamb.cc:35", why=SKIPS,
         instead=WayRound("Use `nd.lamb_update_phase1` and `nd.lamb_update_phase2`, and give them the norms."),
         tried_on="nd._internal._multi_lamb_update/vector"),
    Rule("rmsprop-states", [RMSPROP_ALEX], "the states are passed in the documented order",
         lambda c: True,
         kinds=VALUE, at_any_size=True, shows_in_the_call=False, source="src/operator/optimizer_op-inl.h:2194",
         why="The states are documented as n, then g, and read as g, then n.",
         safe_side="It is right if the states are passed as g, then n, as `mx.optimizer.RMSProp` does, or if both "
                   "start at zero and nothing else reads them.",
         instead=WayRound("Pass g before n.",
                          "out = nd.rmspropalex_update(x, y, w, z, x4, rho=0.75, momentum=0.75, epsilon=0.125, "
                          "lr=0.25)",
                          "nd.rmspropalex_update/vector")),
]  # fmt: skip
