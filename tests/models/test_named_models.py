"""Models that cannot be used as they are, each a small folder that is built here."""

import json
import shutil

import pytest

from streamchunk import OptionError, SemanticChunker
from streamchunk._models.named import Model, load_model
from streamchunk.search import Index

pytest.importorskip("sentence_transformers")
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "fox", "owl"]


@pytest.fixture
def folder(tmp_path):
    """A BERT as older releases saved it: with a vocab.txt, and no tokenizer.json."""
    from transformers import BertConfig, BertModel

    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 64}
    config = BertConfig(vocab_size=len(WORDS), num_hidden_layers=1, num_attention_heads=1, **sizes)
    BertModel(config).save_pretrained(tmp_path / "model")
    (tmp_path / "model/vocab.txt").write_text("\n".join(WORDS))
    return tmp_path / "model"


def add_code(folder, **config):
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')\nclass OwnModel: pass\n")
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | config))


def test_without_a_tokenizer_file_a_size_is_asked_for_and_is_enough(folder, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.md").write_text("fox owl")
    advice = r"has no tokenizer\.json.* 64 tokens.*size=32"
    with pytest.raises(OptionError, match=advice):
        SemanticChunker(embed=f"hf:{folder}")
    with Index(tmp_path / "i.db", embed=f"hf:{folder}") as index:
        with pytest.raises(OptionError, match=advice):
            index.update(tmp_path / "docs")
    chunker = SemanticChunker(embed=f"hf:{folder}", size=32)
    with Index(tmp_path / "i.db", chunker, embed=f"hf:{folder}") as index:
        assert index.update(tmp_path / "docs").embedded == 1
        assert index.search("heron")[0].chunk.body == "fox owl"


def test_a_model_of_the_hub_without_a_tokenizer_file(folder, tmp_path, monkeypatch):
    cached, commit = tmp_path / "hub/models--org--old", "0" * 40
    shutil.copytree(folder, cached / "snapshots" / commit)
    for path, text in {"refs/main": commit, f".no_exist/{commit}/tokenizer.json": ""}.items():
        (cached / path).parent.mkdir(parents=True)
        (cached / path).write_text(text)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert Model("org/old").fit() == (None, 64)


@pytest.mark.parametrize("kind", ["SentenceTransformer", "CrossEncoder"])
def test_a_model_with_no_vocabulary_at_all_is_refused(folder, kind):
    (folder / "vocab.txt").unlink()
    with pytest.raises(OptionError, match=r"has no tokenizer\.json, nor any other"):
        load_model(kind, str(folder))


@pytest.mark.parametrize("kind", ["SentenceTransformer", "CrossEncoder"])
@pytest.mark.parametrize("model_type", ["own", "bert"])  # as the latter, it would load as a BERT
def test_remote_code_is_named_and_never_run(folder, kind, model_type):
    code = {"AutoConfig": "own.OwnConfig", "AutoModel": "own.OwnModel"}
    add_code(folder, model_type=model_type, auto_map=code)
    with pytest.raises(OptionError, match="needs remote code") as caught:
        load_model(kind, str(folder))
    assert "give a folder" not in str(caught.value) and not (folder / "ran").exists()


def test_a_module_of_the_models_own_is_remote_code_too(folder):
    add_code(folder)
    module = {"idx": 0, "name": "0", "path": "", "type": "own.OwnModel"}
    (folder / "modules.json").write_text(json.dumps([module]))
    with pytest.raises(OptionError, match="needs remote code"):
        Model(str(folder))
    assert not (folder / "ran").exists()


def test_code_that_transformers_has_taken_in_is_not_needed(folder):
    add_code(folder, auto_map={"AutoModel": "own.BertModel"})
    assert len(Model(str(folder)).encode("query", ["fox"])[0]) == 8
    assert not (folder / "ran").exists()
