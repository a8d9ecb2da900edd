"""The fields of each reply, declared once: types, output schemas and the reference come from here.

A reply is a plain dictionary that leaves out what is empty, so a field is `Required` only if it is
always there. The text in an `Annotated` is what the reference page says of the field.
"""
