"""Converts BERT weights into a quantised ONNX graph of onnxruntime's fused operators."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_FUSED = "com.microsoft"
_INPUTS = ("input_ids", "token_type_ids", "attention_mask")
_PAGE = 4096
# Processors without VNNI add pairs of 8-bit products in 16 bits, which full-range weights overflow.
_WEIGHT_RANGE = 63


def supports(architecture: Mapping[str, Any]) -> bool:
    # A RoBERTa that classifies has another head than BERT's.
    is_encoder = architecture.get("architectures") == ["XLMRobertaModel"]
    return bool(
        (architecture.get("model_type") == "bert" or is_encoder)
        and architecture.get("hidden_act", "gelu") == "gelu"
        and architecture.get("position_embedding_type", "absolute") == "absolute"
    )


def convert(weights: Path, architecture: Mapping[str, Any], target: Path) -> None:
    """The graph gives a vector for each token, or the logits if the model has a classifier."""
    with (
        safe_open(weights, framework="numpy") as tensors,
        target.with_name("weights.bin").open("wb") as data,
    ):
        graph = _Graph(data)
        output = _Bert(graph, tensors, architecture).build()
    onnx.save(graph.model(output), target)


class _Graph:
    """Large constants go to a file of their own, which the runtime maps instead of reading."""

    def __init__(self, data: BinaryIO) -> None:
        self._data = data
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        tensor = numpy_helper.from_array(array, f"constant{len(self._constants)}")
        if array.nbytes >= _PAGE:
            self._data.write(bytes(-self._data.tell() % _PAGE))
            onnx.external_data_helper.set_external_data(
                tensor, Path(self._data.name).name, self._data.tell(), array.nbytes
            )
            self._data.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        self._constants.append(tensor)
        return str(tensor.name)

    def node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self.constant(item) for item in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def model(self, output: str) -> onnx.ModelProto:
        shape = ["texts", "tokens"]
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, shape) for name in _INPUTS]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)


class _Bert:
    def __init__(self, graph: _Graph, tensors: Any, architecture: Mapping[str, Any]) -> None:
        self._node = graph.node
        self._tensors = tensors
        self._names = {name.removeprefix("bert."): name for name in tensors.keys()}  # noqa: SIM118
        # RoBERTa counts its positions from after the number of its padding token.
        is_roberta = architecture["model_type"] != "bert"
        self._first_position = architecture.get("pad_token_id", 1) + 1 if is_roberta else 0
        self._layers = architecture["num_hidden_layers"]
        self._heads = architecture["num_attention_heads"]
        self._epsilon = architecture.get("layer_norm_eps", 1e-12)

    def build(self) -> str:
        mask = self._node("Cast", "attention_mask", to=TensorProto.INT32)
        lengths = self._node("ReduceSum", mask, np.array([1]), keepdims=0)
        hidden = self._embeddings()
        classifies = "classifier.weight" in self._names
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attend(hidden, lengths, f"{layer}.attention.self")
            if classifies and number == self._layers - 1:
                # A classifier reads only the first token, so the rest need no last layer.
                attended, hidden = self._first_token(attended), self._first_token(hidden)
            hidden = self._add_and_norm(attended, hidden, f"{layer}.attention.output")
            inner = self._dense(hidden, f"{layer}.intermediate.dense")
            inner = self._node("Gelu", inner, domain=_FUSED)
            hidden = self._add_and_norm(inner, hidden, f"{layer}.output")
        return self._classify(hidden) if classifies else hidden

    def _weight(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self._tensors.get_tensor(self._names[name]), np.float32)

    def _embeddings(self) -> str:
        node = self._node
        codes, scales = _quantise(self._weight("embeddings.word_embeddings.weight"), 127)
        words = node("Cast", node("Gather", codes, "input_ids"), to=TensorProto.FLOAT)
        words = node("Mul", words, node("Gather", scales[:, None], "input_ids"))
        types = self._weight("embeddings.token_type_embeddings.weight")
        positions = self._weight("embeddings.position_embeddings.weight")[self._first_position :]
        used = node("Slice", positions, np.array([0]), node("Shape", "input_ids", start=1))
        total = node("Add", node("Add", words, node("Gather", types, "token_type_ids")), used)
        return self._norm(total, "embeddings")

    def _attend(self, hidden: str, lengths: str, name: str) -> str:
        query, key, value = (
            self._dense(hidden, f"{name}.{part}") for part in ("query", "key", "value")
        )
        return self._node(
            "MultiHeadAttention", query, key, value, "", lengths,
            num_heads=self._heads, domain=_FUSED,
        )  # fmt: skip

    def _dense(self, hidden: str, name: str) -> str:
        codes, scales = _quantise(self._weight(f"{name}.weight"), _WEIGHT_RANGE)
        bias = self._weight(f"{name}.bias")
        return self._node("DynamicQuantizeMatMul", hidden, codes.T, scales, "", bias, domain=_FUSED)

    def _add_and_norm(self, value: str, skipped: str, name: str) -> str:
        return self._norm(self._node("Add", self._dense(value, f"{name}.dense"), skipped), name)

    def _norm(self, value: str, name: str) -> str:
        weight, bias = (self._weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", value, weight, bias, epsilon=self._epsilon)

    def _first_token(self, hidden: str) -> str:
        return self._node("Gather", hidden, np.array([0]), axis=1)

    def _classify(self, hidden: str) -> str:
        def exact_dense(value: str, name: str) -> str:
            weight, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
            return self._node("Gemm", value, weight, bias, transB=1)

        pooled = self._node("Tanh", exact_dense(self._node("Flatten", hidden), "pooler.dense"))
        return exact_dense(pooled, "classifier")


def _quantise(
    rows: NDArray[np.float32], limit: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row as whole numbers within ±limit, and the scale that restores it."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12).astype(np.float32) / limit
    return np.rint(rows / scales[:, None]).astype(np.int8), scales
