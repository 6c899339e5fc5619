import { Command, CommanderError } from 'commander';
import { version } from '../package.json';
import { addChanges } from './commands/changes';
import { addCheck } from './commands/check';
import { addDiff } from './commands/diff';
import { addDrift } from './commands/drift';
import { addHistory } from './commands/history';
import { addDoctor, addStatus } from './commands/inspect-watch';
import { addMemberRole } from './commands/member-role';
import { addMute, addUnmute } from './commands/mute';
import { addRules } from './commands/rules';
import { addScan } from './commands/scan';
import { errorLine, showNoResult, STATUS, warn } from './shared/output';

const COMMANDS = [
  addScan,
  addCheck,
  addDrift,
  addDiff,
  addHistory,
  addChanges,
  addStatus,
  addDoctor,
  addMute,
  addUnmute,
  addRules,
  addMemberRole,
];

function warnOfUsageError(message: string): void {
  const text = message.replace(/^error: /, '').trim();
  warn(text.replaceAll('\n', ' '));
}

/** Runs the command, and gives its exit status. */
export async function main(argv: readonly string[]): Promise<number> {
  // The SDK is bundled, so its notice about later releases and this Node version is nothing a user can act on.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  // `| head` closes the pipe early, which is no error.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    warn(`the result could not be written (${error.code ?? 'error'}): check where standard output goes.`);
    process.exit(STATUS.error);
  });

  let status: number = STATUS.clean;
  let format: unknown;
  const program = new Command('drift-watch')
    .description(
      'Finds failing ECS tasks and their likely cause, real changes to task definitions, and launchers that will fail.',
    )
    .version(version)
    .addHelpText(
      'after',
      '\nExit status:\n  0  no finding reaches the severity of --fail-on\n  1  one does, diff found a change, or a doctor check failed\n  2  there was an error, or the result is incomplete',
    )
    .configureOutput({ outputError: warnOfUsageError })
    .hook('preAction', (_, command) => {
      format = command.getOptionValue('format');
    })
    .exitOverride();
  for (const add of COMMANDS) add(program, (result) => (status = result));

  try {
    await program.parseAsync(argv);
    return status;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? STATUS.clean : STATUS.error;
    warn(errorLine(error));
    return showNoResult([errorLine(error)], format);
  }
}
