"""The C# package binds all of the public headers. This reads only text; tests/csharp runs it."""

import json
import re

from programs import ROOT

PACKAGE = ROOT / "engines/csharp"
HEADERS = re.sub(
    r"//.*", "", "".join(path.read_text() for path in ROOT.glob("client/lib/include/troupe/*.h"))
)
SOURCES = {path.name: re.sub(r"//.*", "", path.read_text()) for path in PACKAGE.glob("Runtime/*.cs")}
SCALARS = {"bool": "byte", "int32_t": "int", "int64_t": "long", "size_t": "UIntPtr"}


def signatures(text, translate):
    found = re.findall(r"(\w+ ?\*?) ?(troupe_\w+)\(([^;]*)\);", text)
    return {
        name: [translate(result), *(translate(re.sub(r"\w+$", "", one)) for one in parameters.split(","))]
        for result, name, parameters in found
    }


def from_c(written):
    name, is_pointer = re.findall(r"\w+", written)[-1], "*" in written
    if name in ("char", "TroupeClient"):
        return "IntPtr"
    return SCALARS.get(name, name) + "*" * is_pointer


def from_csharp(written):
    return written.strip().replace("Native", "Troupe")


def test_each_function_is_declared_with_its_types():
    in_c = signatures(HEADERS, from_c)
    assert set(in_c) == set(re.findall(r"\btroupe_\w+", HEADERS))
    assert signatures(SOURCES["Native.cs"], from_csharp) == in_c


def test_each_function_is_called_by_the_public_classes():
    called = set(re.findall(r"Native\.(troupe_\w+)", "".join(SOURCES.values())))
    assert called == set(signatures(HEADERS, from_c))


def test_each_enum_has_the_same_members_in_the_same_order():
    def members(text):
        return [word.replace("TROUPE_", "").replace("_", "").lower() for word in re.findall(r"\w+", text)]

    def enums(text):
        return {name: members(body) for name, body in re.findall(r"enum (\w+)\s*\{(.*?)\}", text, re.DOTALL)}

    assert enums(SOURCES["Enums.cs"]) == enums(HEADERS) != {}


def test_the_package_has_the_version_of_the_library():
    version = json.loads((PACKAGE / "package.json").read_text())["version"]
    assert f"project(troupe VERSION {version} " in (ROOT / "CMakeLists.txt").read_text()
