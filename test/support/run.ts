import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { childEnvironment, ROOT } from './environment';

export interface RunOptions {
  readonly cwd?: string;
  readonly env?: Record<string, string | undefined>;
  readonly input?: string | Buffer;
}

export interface Ran {
  readonly status: number | null;
  readonly out: string;
  readonly err: string;
}

export async function run(
  command: string,
  args: readonly string[],
  { cwd, env = childEnvironment(), input = '' }: RunOptions = {},
): Promise<Ran> {
  const child = spawn(command, args, { cwd, env });
  child.stdin.on('error', () => undefined).end(input);
  const [out, err] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { status: child.exitCode, out, err };
}

export async function mustRun(command: string, args: readonly string[], options?: RunOptions): Promise<string> {
  const { status, out, err } = await run(command, args, options);
  if (status !== 0) {
    throw new Error(`${command} ${args.join(' ')} ended with ${String(status)}:\n${(out + err).slice(-3000)}`);
  }
  return out;
}

/** A folder to work in. */
export class Scratch {
  readonly path = mkdtempSync(join(tmpdir(), 'drift-watch-'));

  /** Writes text or bytes as they are, and anything else as JSON. */
  save(name: string, content: unknown): string {
    const file = join(this.path, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(
      file,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
    return file;
  }

  /** Runs the built command here. */
  command(
    args: readonly string[],
    { endpoint, env, input, cwd = this.path }: RunOptions & { endpoint?: string } = {},
  ): Promise<Ran> {
    return run(process.execPath, [join(ROOT, 'dist/bin/drift-watch.js'), ...args], {
      cwd,
      env: { ...childEnvironment(endpoint), ...env },
      input,
    });
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}
