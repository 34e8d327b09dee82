"""Our headers and libraries beside Debian's PAPI 7.0, and the ways of linking to them."""
import re
import shutil
from pathlib import Path

import pytest

from support import BUILD, SANITIZED, program, run

PREFIX = BUILD / "lib/ergon/papi"
DEBIAN = Path("/usr/include")
AS_7_0 = [f"-I{PREFIX}/include", "-DERGON_PAPI_MINOR=0"]

needs_debian = pytest.mark.skipif(
    not (DEBIAN / "papi.h").exists() or "(7,0," not in (DEBIAN / "papi.h").read_text(),
    reason="libpapi-dev 7.0 is missing")
links = pytest.mark.skipif(SANITIZED, reason="a plain program cannot load sanitized libraries")


def compile_and_run(source, *flags, env=None):
    Path("main.c").write_text(source)
    run("cc", "-w", "main.c", *flags)
    return run("./a.out", env=env).stdout.splitlines()


def printing(statements):
    return ("#include <papi.h>\n#include <stdio.h>\n#include <stddef.h>\n#include <string.h>\n"
            "int main(void) {\n" + "\n".join(statements) + "\n}\n")


def show(expression):
    return f'printf("%s = %lld\\n", "{expression}", (long long)({expression}));'


def debian_text():
    """Debian's two headers without their comments."""
    return "".join(run("cc", "-fpreprocessed", "-dD", "-E", "-P", DEBIAN / name).stdout
                   for name in ("papiStdEventDefs.h", "papi.h"))


def debian_constants(text):
    macros = re.findall(r"#define +((?:PAPIF?|USER)_\w+)[ \t]+\S", text)
    enums = re.findall(r"\b(PAPI_\w+)\s*(?:=[^,]*)?(?:,|$)",
                       ",".join(re.findall(r"enum\s*{([^}]*?)\s*}", text)))
    return macros + enums


def layout_statements(text):
    for body, name in re.findall(r"typedef\s+(?:struct|union)\s*\w*\s*{([^}]*)}\s*(\w+);", text):
        yield from (show(f"sizeof({name})"), show(f"_Alignof({name})"))
        for member in body.split(";")[:-1]:
            kind, field, shape = re.fullmatch(r"\s*(.*?)(\w+)\s*([\[:].*)?", member, re.S).groups()
            if shape and shape[0] == ":":
                yield (f"{{ {name} s; memset(&s, 0, sizeof s); s.{field} = -1;"
                       f" for (size_t i = 0; i < sizeof s; i++) if (((char *)&s)[i])"
                       f' printf("{name}.{field} %zu %d\\n", i, ((char *)&s)[i]); }}')
            else:
                declared = " ".join(f"{kind} {shape or ''}".split())
                yield show(f"offsetof({name}, {field})")
                yield show(f"__builtin_types_compatible_p(typeof((({name} *)0)->{field}),"
                           f" {declared})")


@needs_debian
def test_every_constant_size_offset_and_type():
    text = debian_text()
    constants, layouts = debian_constants(text), list(layout_statements(text))
    assert len(constants) > 500 and len(layouts) > 350
    macros = [f"{name}({argument})" for name in re.findall(r"#define +(\w+)\(\w+\)", text)
              if name not in ("PAPI_COMPONENT_INDEX", "PAPI_descr_error")
              for argument in ("0x12345678", "0x40000001", "0x80000002", "0xc0000003")]
    signs = [f"(typeof({name}))-1 < 0" for name in constants]
    source = printing([show(item) for item in constants + macros + signs] + layouts)
    assert compile_and_run(source, *AS_7_0) == compile_and_run(source)


@needs_debian
def test_every_prototype():
    prototypes = re.findall(r"^[ \t]*((?:const |unsigned )?\w[\w ]*[ *]+PAPI_\w+\s*\([^;{]*\);)",
                            debian_text(), re.M)
    assert len(prototypes) == 89
    Path("both.c").write_text("#include <papi.h>\n" + "\n".join(prototypes))
    run("cc", "-fsyntax-only", "-Werror", *AS_7_0, "both.c")


def exports(library):
    return set(run("nm", "-D", "--defined-only", library).stdout.split()[2::3])


@needs_debian
@pytest.mark.parametrize("minor", range(4))
def test_every_symbol_in_every_mangling(minor):
    theirs = exports(run("cc", "-print-file-name=libpapi.so").stdout.strip())
    routines = {name.rstrip("_") for name in theirs if name.startswith("papif_")}
    wanted = {name for name in theirs if name.startswith("PAPI_")} | \
        {form for name in routines for form in (name, name + "_", name + "__", name.upper())}
    library = PREFIX / f"lib/libpapi.so.7.{minor}"
    assert len(routines) == 73 and len(wanted) == 89 + 4 * 73
    # Among what is not exported: read and write, which one of PAPI's components takes over.
    assert {name for name in exports(library) if not name.startswith("_")} == wanted
    assert f"[libpapi.so.7.{minor}]" in run("readelf", "-d", library).stdout


def fortran_constants(path):
    pairs = re.findall(r"(?:#define +|PARAMETER *\(|:: *)(PAPI\w+)[ =]+([-(0-9 )]+)",
                       path.read_text())
    return {name: sum(map(int, re.findall(r"-?\d+", value.replace(" ", ""))))
            for name, value in pairs}


@needs_debian
@pytest.mark.parametrize("name", ["fpapi.h", "f77papi.h", "f90papi.h"])
def test_fortran_constants_are_those_of_c(name):
    ours = fortran_constants(PREFIX / "include" / name)
    assert len(ours) > 400 and set(fortran_constants(DEBIAN / name)) <= set(ours)
    source = printing(show(f"(int){key}") for key in ours)
    assert compile_and_run(source, f"-I{PREFIX}/include") == \
        [f"(int){key} = {value}" for key, value in ours.items()]
    assert max(map(len, (PREFIX / "include" / name).read_text().splitlines())) <= 72


def test_fortran_program():
    if not program("papi_fortran").exists():
        pytest.skip("no Fortran compiler")
    done = run(program("papi_fortran"), status=None, env={"PAPI_EVENTS": "page-faults"})
    if done.returncode == 77:
        pytest.skip("this user may not use perf_event")
    assert (done.returncode, done.stderr) == (0, "starting: No event set has this handle: -1\n")
    assert '"name":"filling"' in next(Path("papi_hl_output").iterdir()).read_text()


CLIENT = printing([
    "struct { PAPI_event_info_t info; char after; } guarded = {.after = 7};",
    "int code = PAPI_PRESET_MASK, presets = 1;",
    show("PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT"),
    show("PAPI_get_opt(PAPI_LIB_VERSION, NULL) == PAPI_VERSION"),
    "const PAPI_component_info_t *last = PAPI_get_component_info(PAPI_num_components() - 1);",
    show("last->CmpIdx == PAPI_num_components() - 1 && last->default_domain == PAPI_DOM_USER"),
    show("last->fast_real_timer && !last->inherit && !last->pmu_names[0]"),
    show("PAPI_get_event_info(PAPI_BR_MSP, &guarded.info) == PAPI_OK && guarded.after == 7"),
    show("guarded.info.event_type == (PAPI_PRESET_BIT_BR | PAPI_PRESET_BIT_CND)"),
    "while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK) presets++;",
    show("presets == PAPI_END_idx"),
    "code = PAPI_PRESET_MASK;",
    show("PAPI_enum_event(&code, PAPI_PRESET_ENUM_TLB) == PAPI_OK && code == PAPI_TLB_DM"),
])


def assert_all_true(lines):
    assert lines and [line for line in lines if not line.endswith("= 1")] == []


@links
@pytest.mark.parametrize("minor, figures", [
    (0, [6680, 2272, 1548, 2, 15, 8, 28]), (1, [6680, 2272, 1548, 2, 15, 8, 28]),
    (2, [23068, 3296, 2576, 3, 18, 16, 29]), (3, [23068, 3296, 2576, 3, 18, 16, 29])])
def test_each_soname_speaks_its_releases_layout(minor, figures):
    flags = [f"-I{PREFIX}/include", f"-DERGON_PAPI_MINOR={minor}"]
    facts = ["sizeof(PAPI_event_info_t)", "sizeof(PAPI_component_info_t)",
             "offsetof(PAPI_component_info_t, num_cntrs)", "PAPI_PRESET_ENUM_AVAIL",
             "PAPI_NTV_ENUM_UMASKS", "PAPI_PRESET_BIT_MSC", "PAPI_NUM_ERRORS"]
    assert_all_true(compile_and_run(
        printing(show(f"{fact} == {figure}") for fact, figure in zip(facts, figures)), *flags))
    assert_all_true(compile_and_run(CLIENT, *flags, PREFIX / f"lib/libpapi.so.7.{minor}",
                                    env={"LD_LIBRARY_PATH": PREFIX / "lib"}))


@links
@needs_debian
def test_a_binary_built_for_debians_library():
    assert_all_true(compile_and_run(CLIENT, "-lpapi", env={"LD_LIBRARY_PATH": PREFIX / "lib"}))


@links
def test_an_install_links_every_way_after_it_is_moved():
    run("cmake", "--install", BUILD, "--prefix", "first")
    shutil.move("first", "moved")
    prefix = Path(run("moved/bin/ergon", "config", "papi-prefix").stdout.strip())
    assert prefix == Path("moved/lib/ergon/papi").resolve()
    flags = run("pkg-config", "--cflags", "--libs", "papi",
                env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout.split()
    assert_all_true(compile_and_run(CLIENT, *flags))
    assert_all_true(compile_and_run(CLIENT, f"-I{prefix}/include", prefix / "lib/libpapi.a"))
    assert_all_true(compile_and_run(CLIENT, f"-I{prefix}/include", f"-L{prefix}/lib", "-lpapi",
                                    env={"LD_LIBRARY_PATH": prefix / "lib"}))


@pytest.mark.parametrize("compiler", [["cc", "-std=c89"], ["c++", "-xc++"]])
def test_the_header_compiles_strictly(compiler):
    if not shutil.which(compiler[0]):
        pytest.skip(f"{compiler[0]} is missing")
    Path("only.c").write_text("#include <papi.h>\nint main(void) { return PAPI_OK; }\n")
    run(*compiler, "-fsyntax-only", "-Wall", "-Wextra", "-Wundef", "-Werror", f"-I{PREFIX}/include",
        "only.c")
