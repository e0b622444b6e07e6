// Frugal's own log file. The shim writes it, so that it is written when no engine is alive.

import { appendFile, mkdir, rename, stat } from "node:fs/promises"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import bundle from "./bundle.js"
import { processWide } from "./process-wide.js"

/** @import { LogEntry } from "./protocol.js" */

/** Past this the file is set aside, in place of the one before. */
const MAX_FILE_BYTES = 1 << 20
const MAX_LINE_CHARS = 4000
/** What may wait in memory for a slow disk. Lines beyond it are only counted. */
const MAX_WAITING_CHARS = 256 * 1024
/** As `doctor` reads them. */
const LEVEL_NAMES = { info: "Info", warning: "Warning", error: "Error" }
/** What would break a line, or steer the terminal of whoever reads the file. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu

const log = processWide("log file", { waiting: "", skipped: 0, written: Promise.resolve() })

/**
 * Adds a line, without waiting for the disk.
 * @param {LogEntry} entry
 */
export function logToFile(entry) {
  if (!log.waiting) log.written = log.written.then(writeWaiting)
  if (log.waiting.length < MAX_WAITING_CHARS) log.waiting += lineOf(entry)
  else log.skipped++
}

/** Resolves once the lines so far are in the file. */
export function logWritten() {
  return log.written
}

/** @param {LogEntry} entry */
function lineOf({ level, service, message }) {
  const text = message.slice(0, MAX_LINE_CHARS).replace(UNPRINTABLE, " ")
  return `${new Date().toISOString()} ${LEVEL_NAMES[level]} service=${service} ${text}\n`
}

/** The file is opened each time, because other processes share it and may set it aside. */
async function writeWaiting() {
  const message = `[${bundle.name}] ${log.skipped} lines came faster than they could be logged`
  const text = log.waiting + (log.skipped ? lineOf({ level: "warning", service: bundle.name, message }) : "")
  Object.assign(log, { waiting: "", skipped: 0 })
  try {
    const path = logPath()
    await mkdir(dirname(path), { recursive: true, mode: 0o700 })
    const size = (await stat(path).catch(() => undefined))?.size ?? 0
    if (size > MAX_FILE_BYTES) await rename(path, `${path}.old`)
    await appendFile(path, text, { mode: 0o600 })
  } catch {
    // There is nowhere left to report a log that cannot be written.
  }
}

/** The same as `Bundle::log_path`. */
function logPath() {
  const { XDG_DATA_HOME } = process.env
  const data = XDG_DATA_HOME?.trim() ? XDG_DATA_HOME : join(homedir(), ".local", "share")
  return join(data, "frugal", "logs", `${bundle.name}.log`)
}
