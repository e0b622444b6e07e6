// The TUI half. V1 calls `tui`, and V2 calls `setup`.

import bundle from "./bundle.js"
import { showInV1 } from "./tui/v1.js"
import { showInV2 } from "./tui/v2.js"

export default { id: bundle.name, tui: showInV1, setup: showInV2 }
