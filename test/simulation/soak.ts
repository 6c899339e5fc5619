import { simulateMany } from './simulation';

const TIMELINES = Number(process.argv[2] ?? 10_000);

void simulateMany(TIMELINES).then(({ broken, changes, faults, resolutions }) => {
  for (const promise of broken.slice(0, 20)) console.error(promise);
  console.log(
    `${TIMELINES} timelines, ${faults} faults, ${changes} real changes, ${resolutions} resolutions: ${broken.length} broken promises`,
  );
  process.exitCode = broken.length > 0 ? 1 : 0;
});
