// V1 shows plugins a built-in tool's arguments only as an Effect schema. This reads one as JSON Schema.

/**
 * @typedef {object} Node
 * @property {string} _tag
 * @property {{ description?: string, default?: unknown }} [annotations]
 * @property {{ isOptional?: boolean }} [context]
 * @property {{ annotations?: { description?: string, meta?: { _tag: string } } }[]} [checks]
 * @property {{ to: Node }[]} [encoding]
 * @property {Node[]} [types]
 * @property {unknown} [literal]
 * @property {Node[]} [elements]
 * @property {Node[]} [rest]
 * @property {{ name: string, type: Node }[]} [propertySignatures]
 * @property {unknown[]} [indexSignatures]
 */

/** Checks whose other fields are JSON Schema's own keywords. */
const BOUNDS = ["isGreaterThan", "isGreaterThanOrEqualTo", "isLessThan", "isLessThanOrEqualTo"]

/**
 * The schema, unless it has anything that is not understood.
 * @param {{ ast?: Node } | undefined} parameters
 */
export function jsonSchemaOf(parameters) {
  try {
    return parameters?.ast && convert(parameters.ast)
  } catch {
    return undefined
  }
}

/** @param {Node} node */
const asWritten = (node) => node.encoding?.at(-1)?.to ?? node

/**
 * @param {Node} decoded
 * @returns {Record<string, unknown>}
 */
function convert(decoded) {
  const node = asWritten(decoded)
  const schema = shapeOf(node)
  for (const { annotations } of node.checks ?? []) {
    const { _tag, ...bound } = annotations?.meta ?? { _tag: "" }
    if (_tag === "isInt") schema.type = "integer"
    else if (BOUNDS.includes(_tag)) Object.assign(schema, bound)
    else throw new TypeError("unknown check")
    if (annotations?.description) schema.description = annotations.description
  }
  if (node.annotations?.description) schema.description = node.annotations.description
  if (node.annotations?.default !== undefined) schema.default = node.annotations.default
  return schema
}

/**
 * @param {Node} node
 * @returns {Record<string, unknown>}
 */
function shapeOf({
  _tag,
  types = [],
  elements = [],
  rest = [],
  propertySignatures = [],
  indexSignatures = [],
}) {
  if (["String", "Number", "Boolean"].includes(_tag)) return { type: _tag.toLowerCase() }
  if (_tag === "Arrays" && elements.length === 0 && rest.length === 1)
    return { type: "array", items: convert(rest[0]) }
  if (_tag === "Objects" && indexSignatures.length === 0) {
    const properties = Object.fromEntries(propertySignatures.map(({ name, type }) => [name, convert(type)]))
    const required = propertySignatures.filter(({ type }) => !asWritten(type).context?.isOptional)
    return { type: "object", properties, required: required.map(({ name }) => name) }
  }
  const choices = types.filter((choice) => choice._tag !== "Undefined")
  if (_tag === "Union" && choices.length === 1) return convert(choices[0])
  if (_tag === "Union" && choices.every(({ literal }) => typeof literal === "string"))
    return { type: "string", enum: choices.map(({ literal }) => literal) }
  throw new TypeError("unknown type")
}
