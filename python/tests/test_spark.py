import sys
from pathlib import Path

import pytest


@pytest.fixture
def context(folder, tool, monkeypatch):
    """Two executors, each a process of its own."""
    tool("java")
    pyspark = pytest.importorskip("pyspark")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.executor.memory": "600m",
    }
    settings["spark.scheduler.minRegisteredResourcesRatio"] = "1"
    settings["spark.cores.max"] = "2"
    with pyspark.SparkContext(
        "local-cluster[2,1,1024]", conf=pyspark.SparkConf().setAll(settings.items())
    ) as context:
        yield context


def test_two_executors_give_one_machines_bytes(context, sh):
    from wordkin import spark

    assert context.defaultParallelism == 2
    lines = [*Path("examples/corpus.txt").read_text().splitlines(), "\N{NO-BREAK SPACE}", " "]
    Path("corpus.txt").write_text("\n".join(lines))
    spark.count(
        context.parallelize(lines, 5).union(context.parallelize([], 1)), "spark.counts", key=["--lowercase"]
    )
    sh("wordkin count corpus.txt --lowercase -o local.counts")
    assert Path("spark.counts").read_bytes() == Path("local.counts").read_bytes()

    sentences = context.parallelize(Path("examples/treebank.conllu").read_text().split("\n\n"), 3)
    for clusters in (4, 9):
        sh(f"wordkin build brown spark.counts -k {clusters} -o t.kin")
        annotated = spark.annotate(
            sentences, ["feats table=t.kin", "suffix"], format="conllu", files=["t.kin"]
        )
        expected = sh("wordkin apply examples/treebank.conllu --step 'feats table=t.kin' --step suffix")
        assert "".join(f"{sentence}\n\n" for sentence in annotated.collect()) == expected
