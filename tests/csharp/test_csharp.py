"""The C# package under Mono and .NET. Each public method of Cases is a test."""

import re
from pathlib import Path

import pytest
from programs import BUILD, ROOT
from runtimes import PACKAGE, RUNTIMES, call

HERE = Path(__file__).parent
CASES = re.findall(r"public static void (\w+)\(", (HERE / "Cases.cs").read_text())
INCLUDE = ROOT / "client/lib/include"


@pytest.fixture(scope="module", params=RUNTIMES)
def build(request, tmp_path_factory):
    return lambda *sources: RUNTIMES[request.param](sources, tmp_path_factory.mktemp("built"))


@pytest.fixture(scope="module")
def cases(build):
    return build(*HERE.glob("*.cs"))


@pytest.mark.parametrize("name", CASES)
def test_case(cases, name):
    assert call(*cases, name, ROOT) == "passed\n"


def test_the_sample(build):
    printed = call(*build(PACKAGE / "Samples~/Fort/Fort.cs"), ROOT / "examples/embedded")
    assert "Hild is stuck: march(tower) failed: the bridge is up\nSaved and loaded.\n" in printed
    assert printed.endswith("Hild says: All is well.\n")


def test_each_struct_is_laid_out_as_in_c(cases):
    claims = call(*cases, "layout").splitlines()
    headers = "".join(path.read_text() for path in INCLUDE.glob("troupe/*.h"))
    assert set(re.findall(r"typedef struct (\w+) \{", headers)) <= set(re.findall(r"\w+", " ".join(claims)))
    asserts = "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    Path("layout.c").write_text(f"#include <troupe/host.h>\n{asserts}")
    call("cc", "-fsyntax-only", "-I", INCLUDE, "layout.c")


@pytest.mark.parametrize("name", ["libtroupe.so", "libtroupe-client.so"])
def test_the_library_is_self_contained(name):
    library = BUILD / "lib" / name
    needed = re.findall(r"NEEDED\s+(\S+)\.so", call("objdump", "-p", library))
    assert {one for one in needed if not one.startswith("ld-linux")} <= {"libc", "libm"}
    exported = call("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    assert exported and [symbol for symbol in exported if not symbol.startswith("troupe_")] == []
