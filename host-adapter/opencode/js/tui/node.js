import { createElement, insert, setProp } from "opentui:runtime-module:%40opentui%2Fsolid"

export const BOLD = 1

/**
 * An element of the terminal's screen. Content that is a function is drawn again when its signals change.
 * @param {string} tag
 * @param {object} props
 * @param {unknown} content
 */
export function node(tag, props, content) {
  const element = createElement(tag)
  for (const [name, value] of Object.entries(props)) setProp(element, name, value)
  insert(element, content)
  return element
}
