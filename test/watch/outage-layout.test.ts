// A crash loop, as each channel lays it out.
import { senderOf } from '../../lambda/notify/channels';
import { triggerEvent } from '../../lambda/notify/channels/pagerduty/events';
import { definition } from '../support/builders';
import { watchedService } from '../support/running-service';
import { CRASH } from '../support/stopped-tasks';

let alert;

beforeAll(async () => {
  const { watch, web } = await watchedService();
  web.roll(definition({ command: ['serve'] }));
  await watch.tick();
  web.stop(9, CRASH);
  await watch.tick();
  alert = watch.alerts.at(-1);
});

const render = (channel) => senderOf(channel).render(alert, Date.parse(alert.at), {});

test.each([
  ['Slack', () => render('slack')[0].blocks],
  ['Teams', () => render('teams')],
  ['PagerDuty', () => triggerEvent('key', alert, alert.findings).payload.custom_details],
])('%s gives the symptom once, then the failures, the change, and who made it', (_, body) => {
  const text = JSON.stringify(body());
  expect(text.match(/keeps crashing/g)).toHaveLength(1);
  expect(text).toMatch(/keeps crashing.*9 tasks exited.*app {2}command.*changed by deployer/);
});

test.each(['slack', 'teams'])('%s does not pad the commands, which would wrap badly on a phone', (channel) => {
  expect(JSON.stringify(render(channel))).toMatch(/("|\\n)Go back:/);
});
