"""Python's side of cogdiag, the cognitive diagnosis server.

cogdiag.client   call a server, with pandas data frames
cogdiag.plugin   write a model or a text provider, with NumPy arrays
cogdiag.torch    write an interaction function as a PyTorch module (the torch extra)
"""
