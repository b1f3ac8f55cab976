import pytest


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Write a file named `data` in a folder of its own, and `data.SUFFIX` for each keyword."""

    def write_file(content, **beside):
        path = tmp_path_factory.mktemp("reading") / "data"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        for suffix, text in beside.items():
            path.with_suffix(f".{suffix}").write_text(text)
        return path

    return write_file
