"""What a running report needs: parameters, paths, the result cache and output files."""

import time

# A source file that changes after this moment may no longer be the code that is loaded.
IMPORTED_AT = time.time()
