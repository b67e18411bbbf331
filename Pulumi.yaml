name: knative-stack
description: Knative from stack config. Each config key is the KnativeStack arg of that name.
runtime:
  name: nodejs
  options:
    typescript: false
main: program.js
