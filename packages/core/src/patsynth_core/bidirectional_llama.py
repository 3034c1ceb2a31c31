"""Llama without its causal mask, as in NVIDIA's Nemotron embedders.

Those bring this architecture as code of their own, which is never run. Importing this module lets
transformers load their weights without it.
"""

from transformers import AutoConfig, AutoModel, LlamaConfig, LlamaModel


class BidirectionalLlamaConfig(LlamaConfig):  # type: ignore[misc]
    model_type = "llama_bidirec"
    is_causal = False


class BidirectionalLlama(LlamaModel):  # type: ignore[misc]
    config_class = BidirectionalLlamaConfig


AutoConfig.register(BidirectionalLlamaConfig.model_type, BidirectionalLlamaConfig, exist_ok=True)
AutoModel.register(BidirectionalLlamaConfig, BidirectionalLlama, exist_ok=True)
