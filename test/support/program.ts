import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** What a program prints. If it fails, the error holds its `stdout` and `stderr`. */
export async function run(program: string, args: string[], input = '') {
  const running = promisify(execFile)(program, args, { maxBuffer: 2 ** 26 });
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout;
}
