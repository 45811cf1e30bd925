#!/usr/bin/env node
// Left alone, V8 sizes its heap for the machine and holds four times what the exporter needs. These keep the young
// generation small and collect the old one early. They set no cap, so a large node cannot run into one.
const { setFlagsFromString } = process.getBuiltinModule('node:v8');
setFlagsFromString('--semi-space-growth-factor=1');
setFlagsFromString('--heap-growing-percent=20');
setFlagsFromString('--optimize-for-size');

await import('../dist/main.js');
