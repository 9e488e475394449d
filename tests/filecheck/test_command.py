import litcheck


def test_passes_and_fails(tmp_path, capsys):
    (tmp_path / "checks").write_text("CHECK: a\n")
    (tmp_path / "good").write_text("a\n")
    (tmp_path / "bad").write_text("b\n")
    assert litcheck.main(["filecheck", f"{tmp_path}/checks", f"--input-file={tmp_path}/good"]) == 0
    assert litcheck.main(["filecheck", f"{tmp_path}/checks", f"--input-file={tmp_path}/bad"]) == 1
    assert "checks:1:8: error: CHECK: expected string not found in input" in capsys.readouterr().err
