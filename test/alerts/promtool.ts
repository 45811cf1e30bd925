import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';

/** Runs a tool of the Prometheus family beside these files. Gives its output, and throws it if the tool fails. */
export function runTool(tool: string, args: string[], files: Record<string, string> = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'headroom-tool-'));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const { status, stdout, stderr, error } = spawnSync(tool, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 26 });
    if (status !== 0) throw error ?? new Error((stdout + stderr).slice(0, 4000));
    return stdout + stderr;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** One group of `promtool test rules`, with a sample and an evaluation each minute. */
export function testRules(rules: string, group: object) {
  const suite = { rule_files: ['rules.yaml'], evaluation_interval: '1m', tests: [{ interval: '1m', ...group }] };
  const files = { 'rules.yaml': rules, 'test.yaml': stringify(suite, { aliasDuplicateObjects: false }) };
  return runTool('promtool', ['test', 'rules', 'test.yaml'], files);
}

export function seriesText(name: string, labels: Record<string, string>) {
  const pairs = Object.entries(labels).map(([label, value]) => `${label}=${JSON.stringify(value)}`);
  return `${name}{${pairs.join(',')}}`;
}
