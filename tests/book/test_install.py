"""Installed outside the checkout, `ltr-demo` prints what the script prints inside it."""

import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
EXTRAS = ["IPython", "catboost", "lightgbm", "plotly", "torch", "xgboost"]
USE_THE_LIBRARY = f"""
import sys, ltr_demo, ltrlab.chapter.draw, ltrlab.command.cli
for name in set(ltr_demo.__all__) - {{"torch_loss"}}:
    getattr(ltr_demo, name)
assert not sys.modules.keys() & {EXTRAS}
print(ltr_demo)
"""


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def built_wheel(project):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", "dist", ".", cwd=project)
    return next(project.glob("dist/*.whl"))


def git_url(project):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    run("git", "init", cwd=project)
    run("git", "add", ".", cwd=project)
    run("git", *author, "commit", "--no-gpg-sign", "-m", "Copy the project", cwd=project)
    return f"git+{project.as_uri()}"


@pytest.fixture(scope="module")
def worked_tables():
    return run(sys.executable, "_tools/ltr_demo.py", cwd=ROOT)


@pytest.fixture
def project(tmp_path):
    """A copy of what the package is built from."""
    copy = tmp_path / "project"
    leftovers = shutil.ignore_patterns("__pycache__", "*.egg-info")
    shutil.copytree(ROOT / "_tools", copy / "_tools", ignore=leftovers)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture
def scripts(tmp_path):
    """The scripts folder of a new environment that has the dependencies, but not the package."""
    home = tmp_path / "environment"
    venv.create(home, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    # Python does not read the .pth files of a folder added this way, so the checkout stays hidden.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return Path(paths["scripts"])


@pytest.mark.parametrize("package", [built_wheel, git_url])
def test_the_command_prints_the_worked_tables(package, project, scripts, worked_tables):
    install = [scripts / "python", "-m", "pip", "install", "--ignore-installed", *OFFLINE]
    run(*install, package(project), cwd=scripts)
    location = run(scripts / "python", "-c", USE_THE_LIBRARY, cwd=scripts)
    assert "environment" in location
    package_folder = Path(location.split("'")[-2]).with_name("ltrlab")
    assert len([*package_folder.rglob("*.txt")]) == len([*ROOT.glob("_tools/ltrlab/**/*.txt")])
    assert worked_tables.strip()
    assert run(scripts / "ltr-demo", cwd=scripts) == worked_tables


def test_the_package_depends_on_exactly_what_it_imports():
    sources = "\n".join(path.read_text("utf-8") for path in ROOT.glob("_tools/ltrlab/**/*.py"))
    statements = re.findall(
        r"^ *(?:import (\w+)\S*(?: as \w+)?$|from (\w+)\S* import )", sources, re.M
    )
    modules = {"".join(each) for each in statements} - sys.stdlib_module_names
    modules -= {"ltrlab", "llvmlite", *EXTRAS}  # Numba chooses its own llvmlite
    providers = packages_distributions()
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"][
        "dependencies"
    ]
    assert {providers[name][0] for name in modules} == {line.split(">")[0] for line in declared}
