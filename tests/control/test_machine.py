"""The cores and the memory that a run may use."""

from largetensor.control import machine


def test_a_cpu_quota_limits_the_cores(tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "job/cpu.max").write_text("50000 100000")
    (tmp_path / "membership").write_text("0::/job\n")
    assert machine.cores(tmp_path, tmp_path / "membership") == 1


def test_zen_4_is_told_from_zen_3(tmp_path):
    names = []
    for flags in ("avx2", "avx2 avx512f"):
        (tmp_path / "cpuinfo").write_text(f"vendor_id\t: AuthenticAMD\ncpu family\t: 25\nflags\t\t: {flags}\n")
        names.append(machine.processor(tmp_path / "cpuinfo"))
    assert names == ["AuthenticAMD family 25", "AuthenticAMD family 25 with AVX-512"]


def test_the_instruction_set_is_the_processors_widest_unless_onednn_is_capped(tmp_path):
    (cpuinfo := tmp_path / "cpuinfo").write_text("flags : sse4_1 avx avx2 avx512bw avx512_vnni\n")
    caps = [{}, {"ONEDNN_MAX_CPU_ISA": "avx2"}, {"DNNL_MAX_CPU_ISA": "AVX512_CORE_AMX"}, {"DNNL_MAX_CPU_ISA": "ALL"}]
    assert [machine.instructions(cpuinfo, cap) for cap in caps] == [
        "AVX512_CORE_VNNI",
        "AVX2",
        *["AVX512_CORE_VNNI"] * 2,
    ]
