"""The examples in the manual and in the docstrings."""

import doctest
import re

import pytest

import rapidmix

FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", ["docs/python.md", "tests/data/release/python.md"])
def test_the_manual(page, data, tmp_path, monkeypatch):
    (tmp_path / "tests").symlink_to(data.parent)
    monkeypatch.chdir(tmp_path)
    manual = data.parents[1] / page
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", manual.read_text("utf-8"), re.DOTALL))
    test = doctest.DocTestParser().get_doctest(examples, {}, manual.name, str(manual), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=FLAGS).run(test)
    assert (failed, attempted > 30) == (0, True)


def test_the_docstrings():
    assert tuple(doctest.testmod(rapidmix)) == (0, 3)
    assert all(getattr(rapidmix, name).__doc__ for name in rapidmix.__all__)
