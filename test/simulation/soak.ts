import { simulateMany } from './simulation';

const TIMELINES = Number(process.argv[2] ?? 10_000);

void simulateMany(TIMELINES).then(({ broken, scans, faults, changes, resolutions }) => {
  for (const promise of broken.slice(0, 20)) console.error(promise);
  const counts = `${scans} scans, ${faults} faults, ${changes} real changes, ${resolutions.length} resolutions`;
  console.log(`${TIMELINES} timelines, ${counts}: ${broken.length} broken promises`);
  process.exitCode = broken.length > 0 ? 1 : 0;
});
