"""Rewrites a SmolLM2 checkpoint as GGUF: convert.py CHECKPOINT_FOLDER OUTPUT.

conda-forge's llama.cpp comes without its converter, which would also need PyTorch.
"""
import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np


def add_architecture(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_vocabulary(out: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)


def add_weights(out: gguf.GGUFWriter, path: Path, config: dict[str, Any]) -> None:
    data = np.memmap(path, mode="r")
    body = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:body].tobytes())
    header.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in header.items():
        assert tensor["dtype"] == "BF16", f"{name} is {tensor['dtype']}"
        start, end = tensor["data_offsets"]
        bits = data[body + start:body + end].view(np.uint16).reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring rows of a head; the checkpoint pairs its two halves.
            bits = bits.reshape(-1, 2, head_size // 2, bits.shape[1]).swapaxes(1, 2).reshape(bits.shape)
        target = names.get_name(name, try_suffixes=(".weight",))
        if bits.ndim == 1:
            out.add_tensor(target, (bits.astype(np.uint32) << 16).view(np.float32))
        else:
            out.add_tensor(target, bits, raw_dtype=gguf.GGMLQuantizationType.BF16)


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    out = gguf.GGUFWriter(output, "llama")
    add_architecture(out, config)
    add_vocabulary(out, folder)
    add_weights(out, folder / "model.safetensors", config)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
