import pytest


@pytest.fixture
def saved(tmp_path):
    from support.trained import SAVERS

    def save(content, kind="pt"):
        SAVERS[kind](content, path := tmp_path / f"network.{kind}")
        return path

    return save
