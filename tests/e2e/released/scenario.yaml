format: 1
name: stored
hotkey: F9
runs: 2
trials: 2
opening_dictation: false
env: {LANGUAGE: en}
steps: [start, speak, stop]
measures:
  - {name: upload, from: keyup, to: request}
fail_if: keyup_to_typed_ms>+50%
