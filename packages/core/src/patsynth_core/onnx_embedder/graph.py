"""An ONNX graph, written one operator at a time."""

from typing import Any

from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

# An operator's input: the name of an earlier result, or a constant. "" leaves it out.
Value = str | NDArray[Any]

IR_VERSION = 8
OPERATOR_SETS = {"": 17, "com.microsoft": 1}


class Graph:
    """Operators in the order that they run."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: Value, **attributes: Any) -> str:
        """Append an operator, such as `Add` or `com.microsoft.Gelu`, and name its result."""
        return self.add_with_results(1, operator, *inputs, **attributes)[0]

    def add_with_results(
        self, count: int, operator: str, *inputs: Value, **attributes: Any
    ) -> list[str]:
        domain, _, kind = operator.rpartition(".")
        results = [f"result{len(self._nodes)}.{number}" for number in range(count)]
        names = list(map(self._name_of, inputs))
        self._nodes.append(helper.make_node(kind, names, results, domain=domain, **attributes))
        return results

    def _name_of(self, value: Value) -> str:
        if isinstance(value, str):
            return value
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def serialised(self, given: str, result: str) -> bytes:
        inputs, outputs = (
            [helper.make_tensor_value_info(each, TensorProto.FLOAT, None)]
            for each in (given, result)
        )
        graph = helper.make_graph(self._nodes, "embedder", inputs, outputs, self._constants)
        sets = [helper.make_opsetid(*each) for each in OPERATOR_SETS.items()]
        model = helper.make_model(graph, ir_version=IR_VERSION, opset_imports=sets)
        return bytes(model.SerializeToString())
