from pathlib import Path

import pytest

BOTH = "examples/plda.txt examples/cosine.txt --key examples/key.txt"


@pytest.mark.parametrize("kind", ["det", "bayes-error", "distributions", "fisher"])
def test_each_kind_names_its_systems_as_text(kind, command):
    Path("examples/cosine.txt").rename(r"_$\frac$")
    command(
        r"plot examples/plda.txt _$\frac$ -k examples/key.txt -o a.svg --title $\x$ --kind", kind
    )
    picture = Path("a.svg").read_text()
    assert "plda.txt" in picture
    assert "frac" in picture


def test_conditions_and_formats(command):
    command("plot", BOTH, "--by channel -o a.svg")
    assert "cosine.txt, channel=phone" in Path("a.svg").read_text()
    for name, magic in [("a.PDF", b"%PDF"), ("a.png", b"\x89PNG")]:
        command("plot", BOTH, "-o", name)
        assert Path(name).read_bytes().startswith(magic)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{BOTH} -o a.txt", "must end in"),
        (f"{BOTH} -o a.pdf --by enrol", "200 curves"),
        ("examples/plda.txt -k examples/key.txt --kind fisher -o a.pdf", "two systems"),
    ],
)
def test_refusals(words, message, command, folder):
    assert message in command("plot", words, status=1).err
    assert [path.name for path in folder.iterdir()] == ["examples"]
