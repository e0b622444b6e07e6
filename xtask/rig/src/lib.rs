//! Real OpenCode hosts, a scripted provider and a terminal driver.
