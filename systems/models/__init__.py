"""Language models behind one interface, on the tuned back end or on minicons."""

import os

# Large tensors then get huge pages, which spares a page fault for each 4 KB of a batch's logits.
# torch reads this once, when it first allocates.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
# For a model with `.bin` weights, transformers would ask the hub to convert them, and fetch both.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
# oneDNN and torch's wrapper of it keep a megabyte for each shape of product, up to 1,024 shapes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")
