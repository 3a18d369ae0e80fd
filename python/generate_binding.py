"""Write the C source of the cffi module: ``generate_binding.py HEADER... OUTPUT``.

The declarations come from the public headers, so that they stand once.
"""

import re
import sys
from pathlib import Path

import cffi

CPLUSPLUS_GUARD = r"#ifdef __cplusplus.*?#endif"
DIRECTIVE_BUT_INTEGER = r"^#(?!define \w+ \d+$)[^\n]*"
ATTRIBUTE = r"\bDETCOST_(?:API|CHECKED)\b"
NOT_FOR_CFFI = re.compile(f"{CPLUSPLUS_GUARD}|{DIRECTIVE_BUT_INTEGER}|{ATTRIBUTE}", re.M | re.S)

*headers, output = map(Path, sys.argv[1:])
builder = cffi.FFI()
for header in headers:
    builder.cdef(NOT_FOR_CFFI.sub("", header.read_text(encoding="utf-8")))
builder.set_source(
    "detcost._binding._cffi", "".join(f'#include "detcost/{header.name}"\n' for header in headers)
)
builder.emit_c_code(str(output))
