"""Models that cobra has copied or saved."""

import json
import math

import cobra
import pytest

import rapidmix


def fork(supply):
    """An uptake that splits into two outlets, which have no upper bounds."""
    model, pool = cobra.Model("fork"), cobra.Metabolite("pool", compartment="c")
    for name, change, most in [("up", 1, supply), ("x", -1, math.inf), ("y", -1, math.inf)]:
        reaction = cobra.Reaction(name, upper_bound=most)
        model.add_reactions([reaction])
        reaction.add_metabolites({pool: change})
    return model


def forms(model, folder):
    """The model, its copy, and the files of one whose bounds were taken from the copy's solver."""
    copy, saved = model.copy(), model.copy()
    for reaction in saved.reactions:
        reaction.upper_bound = reaction.forward_variable.ub
    assert 1e308 < saved.reactions.x.upper_bound < math.inf
    cobra.io.save_json_model(saved, folder / "copy.json")
    cobra.io.write_sbml_model(saved, folder / "copy.xml")
    document = cobra.io.model_to_dict(model)
    for reaction in document["reactions"]:
        reaction["upper_bound"] = float(reaction["upper_bound"])
    (folder / "python.json").write_text(json.dumps(document))
    return [model, copy, saved, *folder.iterdir()]


def test_a_model_without_bounds_is_unbounded_in_every_form(tmp_path):
    for form in forms(fork(math.inf), tmp_path):
        with pytest.raises(rapidmix.UnboundedError):
            rapidmix.volume(form)


def test_one_bound_is_enough_in_every_form(tmp_path):
    """Three half-widths: a false alarm once in 10⁸."""
    for form in forms(fork(10), tmp_path):
        found = rapidmix.volume(form, error=0.02, seed=1)
        assert found.volume == pytest.approx(50 * math.sqrt(3), rel=0.06)
        assert rapidmix.sample(form, draws=40).bounds[1].tolist() == [0, math.inf]


def test_a_boundary_that_only_its_suffix_marks_is_named():
    model, outside = fork(10), cobra.Metabolite("pool_b")
    model.reactions.up.add_metabolites({outside: -1})
    with pytest.raises(rapidmix.InputError, match="pool_b is balanced"):
        rapidmix.volume(model)
    model.remove_metabolites([outside])
    assert rapidmix.volume(model).dimension == 2
