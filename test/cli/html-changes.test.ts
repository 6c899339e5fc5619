// The page of changes, used in Chromium as a person would use it.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { makeChangeList } from '../../core/journal/changes';
import { HOUR, iso, MINUTE } from '../../core/util/time';
import { Cloud } from '../stand-in/cloud';
import { countOf, inChromium, PHONE, textsOf, usePages, widthOf } from '../support/browser';
import { fillLargeAccount, LARGE_SETTINGS } from '../support/large-account';
import { scanCloud } from '../support/scanning';
import { fillTwoTeams } from '../support/two-teams';

const LANES = '.lane:not(.axis) > span';
const timeIn = (text) => Date.parse(/\d{4}-\S+ \S+ UTC/.exec(text)[0]);

inChromium('in Chromium', () => {
  const { urlOf, open } = usePages();
  let changesUrl, teamsUrl;
  beforeAll(async () => {
    changesUrl = await urlOf(['changes'], { fill: fillLargeAccount, settings: LARGE_SETTINGS });
    teamsUrl = await urlOf(['changes'], { fill: fillTwoTeams });
  });

  describe('a busy hour', () => {
    test('has a lane for each family, with each change at its time', async () => {
      const page = await open(changesUrl);
      expect(await countOf(page)).toMatch(/ changes and 300 of 300 families.$/);
      await page.getByLabel('Family').fill('pay-1:');
      const lane = page.locator('.lane:not(.axis):visible');
      const axis = await lane.locator('svg').boundingBox();
      const marks = await lane.locator('.mark').all();
      expect(marks).toHaveLength(5);
      for (const mark of marks) {
        const [time] = /^.* UTC/.exec(await mark.locator('title').textContent());
        const box = await mark.boundingBox();
        const share = (box.x + box.width / 2 - axis.x) / axis.width;
        expect(share).toBeCloseTo(1 - (Date.now() - Date.parse(time)) / 3_600_000, 1);
      }
    });

    test('a click on a mark shows what changed, however old it is', async () => {
      const page = await open(changesUrl, PHONE);
      expect(await widthOf(page)).toBe(390);
      await page.locator('.lane:visible .mark.deploy').first().click();
      expect(await page.locator('.card:target').innerText()).toMatch(/has a new image[^]*app:\d+ -> app:\d+/);
      expect(page.incidents).toEqual([]);
    });

    test('a link to the 199th change leads to it, also after a reload', async () => {
      const page = await open(`${changesUrl}#change-199`);
      const isOnScreen = () => {
        const { top, bottom } = document.getElementById('change-199').getBoundingClientRect();
        return top >= document.getElementById('filters').offsetHeight && bottom <= innerHeight;
      };
      await page.waitForFunction(isOnScreen);
      await page.reload();
      await page.waitForFunction(isOnScreen);
      expect(page.incidents).toEqual([]);
    });

    test('goes to a time and hides plain deploys, in the list and on the axis', async () => {
      const page = await open(changesUrl);
      const moment = iso(Date.now() - 16 * MINUTE);
      const end = Date.parse(`${moment.slice(0, 16)}:59Z`);
      const times = (await page.locator('.card').allTextContents()).map(timeIn);
      for (const text of [moment.slice(11, 16), moment.slice(0, 16).replace('T', ' ')]) {
        await page.getByLabel('Up to').fill(text);
        expect(timeIn((await textsOf(page, '.card'))[0])).toBe(times.find((time) => time <= end));
      }
      await page.getByLabel('Hide plain deploys').check();
      await page.reload();
      expect(await page.locator('.deploy:is(.card, .mark):visible').count()).toBe(0);
      const [latest] = await textsOf(page, '.card h3');
      const family = /(\S+):\d+ /.exec(latest)[1];
      const lane = page.locator('.lane:visible', { has: page.getByText(new RegExp(`^${family} `)) });
      const marks = await lane.locator('.mark:visible title').allTextContents();
      expect(Math.max(...marks.map(timeIn))).toBe(timeIn((await textsOf(page, '.card'))[0]));
    });

    test('says so if it is given something that is not a time', async () => {
      const page = await open(changesUrl);
      for (const text of ['noon', '25:61', '2026-13-01']) {
        await page.getByLabel('Up to').fill(text);
        expect(await countOf(page)).toContain('not a time');
      }
      expect(await textsOf(page, '.card')).toHaveLength(30);
      expect(page.incidents).toEqual([]);
    });

    test('a few presses of Tab reach each "Show more", and the keyboard goes on from what it brought', async () => {
      const page = await open(changesUrl);
      const stops = [];
      for (let presses = 0; presses < 9; presses++) {
        await page.keyboard.press('Tab');
        stops.push(await page.locator(':focus').innerText());
      }
      expect(stops.slice(-2)).toEqual(['Show 285 more', expect.stringMatching(/^Show \d{4} more$/)]);
      await page.keyboard.press('Enter');
      expect(await page.locator(':focus').getAttribute('id')).toBe('change-31');
    });
  });

  describe('a bad hour for two teams', () => {
    test("no mark covers another, even on a phone, and a deploy's leads to its author and image", async () => {
      const page = await open(teamsUrl, PHONE);
      await page.getByLabel('Family').fill('pay-site');
      const marks = await page.locator('.mark:visible').all();
      expect(marks).toHaveLength(3);
      const cards = [];
      for (const mark of marks) {
        await mark.click();
        cards.push(await page.locator('.card:target').innerText());
      }
      expect(cards).toEqual([
        expect.stringContaining('Service pay-site started'),
        expect.stringMatching(/pay-ci[^]*site:2 -> site:3/),
        expect.stringMatching(/pay-ci[^]*site:1 -> site:2/),
      ]);
    });

    test('a failure lies beside the change before it, and leads to it', async () => {
      const page = await open(teamsUrl);
      expect((await textsOf(page, LANES)).slice(0, 4).sort()).toEqual(['pay-api', 'pay-auth', 'shop-api', 'shop-auth']);
      await page.getByLabel('Family').fill('pay-api');
      const [axis, change, failure] = await Promise.all(
        ['.axis svg', '.mark.change:visible', '.mark.failure:visible'].map((one) => page.locator(one).boundingBox()),
      );
      expect((60 * (failure.x - change.x)) / axis.width).toBeCloseTo(11, 0);
      await page.locator('.mark.failure:visible').click();
      expect(await page.locator('.card:target').innerText()).toMatch(
        /3 tasks of pay-api:2 exited with code 1[^]*11 minutes before it/,
      );
      await page.locator('.card:target a').click();
      expect(await page.locator('.card:target').innerText()).toContain('DATABASE_URL');
    });

    test("filters by team or by launcher, and shows nobody else's", async () => {
      const page = await open(teamsUrl);
      await page.getByLabel('Family').fill('pay-');
      expect(await page.locator('body').innerText()).not.toMatch(/shop|baskets/);
      expect(await page.locator('h1').innerText()).toMatch(/^Filtered: 2 failures. 7 changes. From .* to .* UTC.$/);
      await page.getByLabel('Family').fill('baskets, pay-login');
      expect(await textsOf(page, LANES)).toEqual(['pay-auth', 'shop-jobs']);
    });

    test('from a deployed watch, the failures are the open outages of the families asked for, even from before the period', async () => {
      const now = Date.now();
      const cloud = await new Cloud().start();
      fillTwoTeams(cloud);
      const { findings } = await scanCloud(cloud).finally(() => cloud.stop());
      const { account, region } = findings[0];
      const opened = findings.map((one) => ({
        ...one,
        since: iso(now - (one.family === 'pay-auth' ? 2 * HOUR : 20 * MINUTE)),
      }));
      const lastScans = { lastScan: null, lastCompleteScan: null, lastEvent: null };
      const scope = {
        account,
        region,
        ...lastScans,
        complete: true,
        undelivered: false,
        notes: [],
        openCount: opened.length,
        findings: opened,
      };
      const answers = {
        changes: makeChangeList({ since: now - HOUR, until: now }, []),
        status: { schemaVersion: 1, summary: '', complete: true, scopes: [scope], mutes: [] },
      };
      const watch = createServer(async (request, response) =>
        response.end(JSON.stringify(answers[(await json(request)).action])),
      );
      await once(watch.listen(0, '127.0.0.1'), 'listening');
      const env = { AWS_ENDPOINT_URL_LAMBDA: `http://127.0.0.1:${watch.address().port}` };
      const url = await urlOf(['changes', '--function', 'watch', '--family', 'pay-*'], { env }).finally(() =>
        watch.close(),
      );

      const page = await open(url);
      expect(await textsOf(page, '.card')).toEqual([
        expect.stringMatching(/pay-api:2 keeps crashing[^]*still open/),
        expect.stringMatching(/pay-auth:1 cannot start[^]*still open/),
      ]);
      expect(await textsOf(page, LANES)).toEqual(['pay-api', 'pay-auth']);
      const [axis, bar] = await Promise.all(
        ['.axis svg', '.mark rect >> nth=1'].map((one) => page.locator(one).boundingBox()),
      );
      expect(Math.abs(bar.x - axis.x)).toBeLessThan(2);
      expect(Math.abs(bar.width - axis.width)).toBeLessThan(2);
    });
  });
});
