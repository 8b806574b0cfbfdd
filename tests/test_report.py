"""`isinglit fit` with the reader's options, `--report` and `--group`."""

import re
import shlex
from base64 import b64decode
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from numpy.testing import assert_allclose

import isinglit as il
from isinglit.interface import cli

OUT = Path("a_ising")


@pytest.fixture
def answers(tmp_path, monkeypatch):
    """300 rows of 0/1 from each of two chains that differ in the last edge."""
    monkeypatch.chdir(tmp_path)
    chains = [il.chain(4, [0.6, 0.6, last]) for last in (0.6, -0.6)]
    rows = np.vstack(
        [chain.sample(300, rng=k) for k, chain in enumerate(chains)]
    )
    return pd.DataFrame((rows + 1) // 2, columns=list("abcd"))


def run(frame, options, **writing):
    frame.to_csv("a.csv", index=False, **writing)
    return cli.main(["fit", "a.csv", "--overwrite", *shlex.split(options)])


def couplings():
    return il.load(OUT / "model.json").couplings


def report():
    return BeautifulSoup((OUT / "report.html").read_bytes(), "html.parser")


def test_whole_weights_are_relative_and_counts_are_not(answers):
    sizes = np.resize([1000, 3000, 2000], 600)
    for option, keyword in [
        ("weights", "sample_weight"),
        ("counts", "counts"),
    ]:
        assert (
            run(answers.assign(w=sizes), f"--{option} w --method sparse") == 0
        )
        expected = il.fit_sparse(answers, **{keyword: sizes})
        assert_allclose(couplings(), expected.model.couplings)
        assert list(pd.read_csv(OUT / "weights.csv")) == ["row", "weight"]


def test_weights_with_decimal_commas(answers):
    weights = np.resize([0.5, 1.25], 600)
    options = "--weights w --method sparse"
    assert run(answers.assign(w=weights), options, sep=";", decimal=",") == 0
    assert_allclose(
        couplings(),
        il.fit_sparse(answers, sample_weight=weights).model.couplings,
    )


def test_the_label_that_is_positive_is_obeyed_and_shown(answers, capsys):
    frame = answers.assign(a=np.where(answers.a, "Tory", "Whig"))
    for options, label, sign in [
        ("", "Whig", -1),
        ("--positive a=Tory", "Tory", 1),
    ]:
        assert run(frame, f"--method sparse {options}") == 0
        assert np.sign(couplings()[0, 1]) == sign
        assert (
            capsys.readouterr().out.lower().count(f"'{label}' is +1".lower())
            == 1
        )
        edges = pd.read_csv(OUT / "edges.csv").set_index(["source", "target"])
        assert edges.source_positive["a", "b"].lower() == label.lower()


def test_ticks_codes_and_a_transposed_file(answers, capsys):
    gaps = answers.assign(b=answers.b.mask(answers.index < 20))
    frame = gaps.fillna(-99).astype(int).assign(a=np.where(answers.a, "x", ""))
    assert run(frame, "--method sparse --missing b=-99") == 1
    assert re.search(r"--ticks\b(?!.*in a frame)", capsys.readouterr().err)
    assert run(frame, "--method sparse --missing b=-99 --ticks a") == 0
    assert_allclose(couplings(), il.fit_sparse(gaps).model.couplings)
    assert run(answers.T, "--method sparse --transpose", header=False) == 0
    assert_allclose(couplings(), il.fit_sparse(answers).model.couplings)


def test_groups_are_compared_as_the_library_compares_them(answers, capsys):
    arm = np.repeat(["y", "x"], 300).astype(object)
    arm[:5], arm[5:9] = None, "z"
    options = "--group arm --method sparse --resamples 49"
    assert run(answers.assign(arm=arm), options) == 1
    assert "'x', 'y', 'z': name two" in capsys.readouterr().err
    assert run(answers.assign(arm=arm), f"{options} --between y x") == 0
    assert "Structure: p = 0.02" in capsys.readouterr().out
    first = pd.read_csv(OUT / "comparison.csv").iloc[0]
    expected = il.compare(il.fit_sparse, answers[9:300], answers[300:], 49)
    assert [first.source, first.target, first.group_a] == ["c", "d", "y"]
    assert_allclose(first.difference, expected.edges().difference.iloc[-1])


def test_a_report_stands_alone_and_keeps_text_as_text(answers):
    evil = [
        "<script>x()</script>",
        '"><img src=x onerror=y()>',
        "$a_b_c$",
        "</pre>&amp;",
    ]
    frame = answers.set_axis(evil, axis=1).assign(
        id=[f"<b>{k}" for k in range(600)], arm=np.repeat(["<i>", "=1+1"], 300)
    )
    assert run(frame, "--id id --group arm --report --resamples 20") == 0
    page = report()
    assert len(page("section")) == 10
    assert not page(["script", "b", "i", "link"])
    assert set(evil) <= {cell.text for cell in page("td")}
    assert all(link["href"].startswith("#") for link in page("a"))
    for image in page("img"):
        kind, data = image["src"].split(",")
        assert kind == "data:image/svg+xml;base64" and image["alt"]
        assert b"<svg" in b64decode(data)
    assert "'=1+1" in (OUT / "comparison.csv").read_text()


def test_the_command_in_a_report_makes_the_same_report(answers):
    options = "--method sparse --gamma 0.5 --rule or --cutoff 3 --report --resamples 20"
    frame = answers * 2 + np.random.default_rng(0).integers(
        1, 3, answers.shape
    )
    assert run(frame, options) == 0
    methods = report().find(id="methods")
    for claim in ["γ = 0.5", "OR rule", "3 or more", "20 case-dropping"]:
        assert claim in methods.p.text
    assert "screened" not in methods.p.text
    assert cli.main([*shlex.split(methods.pre.text)[1:], "--out", "b"]) == 0
    assert (
        Path("b/report.html").read_bytes()
        == (OUT / "report.html").read_bytes()
    )


@pytest.mark.filterwarnings("default")
def test_an_analysis_that_fails_is_named_and_the_rest_kept(
    answers, monkeypatch, capsys
):
    def fail(*arguments, **options):
        raise il.MixingError("the chains disagree")

    monkeypatch.setattr(il, "check_fit", fail)
    assert run(answers, "--method tree --report --resamples 20") == 0
    page, note = report(), "could not be computed: the chains disagree"
    assert note in page.text and note in capsys.readouterr().err
    assert page.find(id="stability") and "Fit was checked" not in page.text


def test_a_report_on_too_many_columns_is_refused_at_once(
    answers, monkeypatch, capsys
):
    monkeypatch.setattr(il, "fit_sparse", lambda *a, **k: pytest.fail("began"))
    wide = pd.DataFrame(np.random.default_rng(0).integers(2, size=(300, 201)))
    assert run(wide.add_prefix("q"), "--report") == 1
    assert "limited to 200 columns" in capsys.readouterr().err


def test_the_audit_names_the_bad_rows_with_no_bound_given(answers, capsys):
    rows = il.random_regular(20, 3, -0.3, rng=0).sample(600, rng=0)
    rows[100:208] = 1  # 18% give one answer throughout
    frame = (
        pd.DataFrame(rows).add_prefix("q").assign(who=np.arange(600) + 5000)
    )
    assert run(frame, "--id who") == 0
    assert "one answer throughout" in capsys.readouterr().out
    audit = pd.read_csv(OUT / "weights.csv")
    assert list(audit) == [
        "row",
        "id",
        "weight",
        "score",
        "p_value",
        "finding",
    ]
    assert audit.id[audit.weight < 0.5].tolist() == [*range(5100, 5208)]
    assert audit.finding.notna().equals(audit.weight < 0.5)


def test_a_group_that_truly_differs_is_not_screened_away(answers, capsys):
    """Among all the rows, the smaller group looks like random answers."""
    many = il.random_regular(20, 3, 0.5, rng=0).sample(850, rng=0)
    few = il.random_regular(20, 3, 0.15, rng=1).sample(150, rng=0)
    frame = pd.DataFrame(np.vstack([many, few])).add_prefix("q")
    arm = np.repeat(["many", "few"], [850, 150])
    assert run(frame.assign(arm=arm), "--group arm --resamples 20") == 0
    out = capsys.readouterr().out
    assert "Removed from" not in out
    assert re.search(r"Global strength: .* p = 0.0476", out)
    expected = il.fit_robust(few, rng=0).model.couplings[0, 1]
    edges = pd.read_csv(OUT / "comparison.csv").set_index(["source", "target"])
    assert_allclose(edges.a["q0", "q1"], expected, atol=0.01)


def test_warnings_that_are_not_printed_are_counted(answers, capsys):
    wide = pd.DataFrame(np.c_[answers, answers[::-1]]).add_prefix("q")
    assert run(wide, "--cutoff 3 --method tree") == 0
    *shown, last = capsys.readouterr().err.splitlines()
    assert len(shown) == 5 and last == "isinglit: warning: and 3 more"
