"""Clients that know only the schema: grpcurl, and Java code generated from `proto/`."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXPECTED = ["ClusterF=10100|ClusterS=1010|Suffix=ra", "ClusterF=111111|ClusterS=1111|Suffix=ean"]


@pytest.fixture
def address(sh):
    Path("wordkin.toml").write_text(
        "pipelines.p.steps = [{ use = 'feats', table = 't.kin' }, { use = 'suffix' }]"
    )
    sh(r"printf '10100 Donostia\n111111 gau\n' | wordkin import - --key lemma+suffix -o t.kin")
    command = ["wordkin", "serve", "--listen", "127.0.0.1:0", "--exit-with-stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as daemon:
        yield json.loads(daemon.stderr.readline())["address"]


def test_grpcurl_finds_the_service_by_reflection(sh, tool, address):
    grpcurl = f"{tool('grpcurl')} -plaintext"
    request = json.dumps({"sentences": [{"form": ["Donostiara", "gauean"], "lemma": ["Donostia", "gau"]}]})
    for call in ("Annotate", "AnnotateStream"):
        reply = json.loads(sh(f"{grpcurl} -d {shlex.quote(request)} {address} wordkin.v1.Wordkin/{call}"))
        assert reply["results"] == [{"sentence": {"feats": EXPECTED}}]
    assert "SERVING" in sh(f"{grpcurl} {address} grpc.health.v1.Health/Check")


def test_a_generated_java_client(sh, tool, setting, address):
    classes = f"'.:{setting('WORDKIN_GRPC_CLASSPATH')}'"
    plugin = f"--plugin=protoc-gen-grpc={tool('grpc_java_plugin')} --grpc_out=."
    sh(f"{tool('protoc')} {plugin} --java_out=. -I '{ROOT}/proto' wordkin/v1/wordkin.proto")
    sh(f"javac -nowarn -proc:none -d . -cp {classes} wordkin/v1/*.java '{ROOT}/examples/Annotate.java'")
    assert sh(f"java -cp {classes} Annotate {address} Donostiara/Donostia gauean/gau").split() == EXPECTED
