"""Builds the programs. Each builder takes the CMake build folder and gives an executable's path."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

from .errors import Failed, Unavailable

PEERS = Path(__file__).resolve().parent.parent / "peers"
DEBIAN_CRATES = Path("/usr/share/cargo/registry")
DEBIAN_GOPATH = Path("/usr/share/gocode")
DEBIAN_NGINX = Path("/usr/sbin/nginx")
DEBIAN_NCHAN = Path("/usr/lib/nginx/modules/ngx_nchan_module.so")


@functools.cache
def run_once(*command, folder=None):
    result = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    if result.returncode != 0:
        raise Failed(f"{' '.join(map(str, command))} failed:\n{result.stdout}")


def find_tool(name, variable):
    path = shutil.which(os.environ.get(variable, name))
    if not path:
        raise Unavailable(f"{name} is neither on PATH nor in ${variable}")
    return os.path.abspath(path)


def cmake(executable, needs="its dependencies", target="bench"):
    """A part of CMake's `bench` target, which leaves out what it has no library for."""

    def build(build_dir):
        run_once("cmake", "--build", build_dir, "--target", target)
        path = build_dir / "bin" / executable
        if not path.exists():
            raise Unavailable(f"CMake did not find {needs}")
        return path

    return build


def go(package):
    def build(build_dir):
        path = build_dir / "peers" / f"go-{package}"
        tool = find_tool("go", "GO")
        run_once(tool, "build", "-buildvcs=false", "-o", path, folder=PEERS / "go" / package)
        return path

    return build


def _own_gopath(build_dir):
    """A GOPATH that has the peers' shared package under its module's name."""
    gopath = build_dir / "peers" / "gopath"
    link = gopath / "src" / "netpark" / "bench" / "peers"
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(PEERS / "go")
    return gopath


def go_with_library(package, *libraries):
    """Builds offline, from the sources that Debian installs for those `libraries` on GitHub."""

    def build(build_dir):
        tool = find_tool("go", "GO")
        for library in libraries:
            if not (DEBIAN_GOPATH / "src" / "github.com" / library).is_dir():
                raise Unavailable(f"Debian's package of github.com/{library} is not installed")
        path = build_dir / "peers" / f"go-{package}"
        gopath_mode = ("env", "GO111MODULE=off", f"GOPATH={_own_gopath(build_dir)}:{DEBIAN_GOPATH}")
        run_once(*gopath_mode, tool, "build", "-o", path, folder=PEERS / "go" / package)
        return path

    return build


def installed(name, variable):
    return lambda _build_dir: find_tool(name, variable)


def nchan(_build_dir):
    if not (DEBIAN_NGINX.exists() and DEBIAN_NCHAN.exists()):
        raise Unavailable("nginx-light and libnginx-mod-nchan are not both installed")
    return DEBIAN_NGINX


def tokio(build_dir):
    """Builds offline, from the crates that Debian installs."""
    cargo = find_tool("cargo", "CARGO")
    if not any(DEBIAN_CRATES.glob("tokio-1.*")):
        raise Unavailable("librust-tokio-dev is not installed")
    target_dir = build_dir / "peers" / "tokio"
    run_once(
        cargo,
        "build",
        "--release",
        "--offline",
        f"--target-dir={target_dir}",
        '--config=source.crates-io.replace-with="debian"',
        f'--config=source.debian.directory="{DEBIAN_CRATES}"',
        folder=PEERS / "tokio",
    )
    return target_dir / "release" / "tokio-echo"
