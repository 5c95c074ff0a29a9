"""For pytest. One build serves every test, so each finding but the first is a repeat."""
import pytest

from program import STORE, build, launch

kernel = build(STORE)


@pytest.fixture
def overrun():
    launch(kernel, 4)


def test_first():
    launch(kernel, 4)


def test_innocent():
    launch(kernel, 0)


def test_again():
    launch(kernel, 5)


def test_fixture(overrun):
    pass
