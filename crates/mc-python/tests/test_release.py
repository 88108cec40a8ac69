"""Results that version 0.1.0 pickled open whole."""

import pickle
import pickletools

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def pickled(data):
    return (data / "release" / "results.pickle").read_bytes()


def test_every_kind_of_result_opens_prints_and_converts(pickled):
    results = pickle.loads(pickled)
    kinds = "volume samples count colorings analysis chain check expander prime plans"
    assert list(results) == kinds.split()
    for result in [*results.values(), *results["plans"]]:
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
        if hasattr(result, "to_pandas"):
            assert isinstance(result.to_pandas(), pd.Series | pd.DataFrame)


def test_no_field_is_lost(pickled):
    results = pickle.loads(pickled)

    def words(data):
        return {word for _, word, _ in pickletools.genops(data) if isinstance(word, str)}

    assert words(pickled) <= words(pickle.dumps(results))
    assert results["volume"].ln_volume == -1.783223411565296
    assert "volume     0.1681" in repr(results["volume"])
    samples = results["samples"]
    assert (samples.variables, samples.draws.size) == (["a", "b", "c"], 400 * 3)
    assert samples.summary()["mean"].to_numpy() == pytest.approx(samples.draws.mean(axis=(0, 1)))
    assert (samples.guarantee, "400 in 4 chains" in repr(samples)) == ("estimated", True)
    assert np.isclose(results["chain"].stationary().sum(), 1)
