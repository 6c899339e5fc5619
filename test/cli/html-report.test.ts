// The page of a scan, used in Chromium as a person would use it.
import { AwsError } from '../stand-in/errors';
import { countOf, heightOf, inChromium, PHONE, textsOf, topOf, usePages, widthOf } from '../support/browser';
import { definition } from '../support/builders';
import { fillLargeAccount, LARGE_SETTINGS, STAGING } from '../support/large-account';
import { fillTwoTeams, NOOPS } from '../support/two-teams';

inChromium('in Chromium', () => {
  const { urlOf, open } = usePages();
  let reportUrl, teamsUrl;
  beforeAll(async () => {
    reportUrl = await urlOf(['scan'], { fill: fillLargeAccount, settings: LARGE_SETTINGS });
    teamsUrl = await urlOf(['scan'], { fill: fillTwoTeams });
  });

  describe('a report on two teams with the same faults', () => {
    test('starts with what is broken now, and says each thing once', async () => {
      const page = await open(teamsUrl, PHONE);
      expect(await page.locator('h1').innerText()).toMatch(/^4 outages now. /);
      expect((await textsOf(page, 'h2'))[0]).toBe('Broken now');
      expect(await textsOf(page, '#broken h3')).toEqual([
        'critical Secret signing-key does not exist: 2 launchers can start no new task',
        'critical pay-api:2 and shop-api:2 keep crashing since a deploy removed DATABASE_URL',
      ]);
      expect(await topOf(page, '#broken h3:visible >> nth=0')).toBeLessThan(PHONE.viewport.height);
      expect(await page.locator('[data-tile=critical]').getAttribute('href')).toBe('#broken');
    });

    test.each([
      ['pay', /shop|baskets|ci-[a-h]\b|8192/, 1024],
      ['shop', /pay|invoices|ci-[a-h]\b|memory to 1024/, 8192],
    ])(
      "filtered to %s, it has that team's names, times, fixes and mutes, and nobody else's",
      async (team, others, memory) => {
        const page = await open(teamsUrl);
        await page.getByLabel('Family').fill(`${team}-`);
        await page.evaluate("dispatchEvent(new Event('beforeprint'))");
        const text = await page.locator('body').innerText();
        expect(text).not.toMatch(others);
        expect(text).toContain(`"resource":"*/${team}-cron:*"`);
        expect(text).toContain(`memory to ${memory}`);
        expect(await textsOf(page, '.users li')).toEqual([`family ${team}-auth`, `service ${team}-login`]);

        const [deployedAt] = /\d\d:\d\d UTC/.exec((await textsOf(page, '.step.change > summary'))[0]);
        const [outage] = await textsOf(page, '.card:has-text("crashing")');
        expect(outage).toContain(`${team}-api:2 keeps crashing`);
        expect(outage).toContain(deployedAt);
        expect(outage.match(/aws ecs describe-tasks/g)).toHaveLength(1);
      },
    );

    test.each([
      ['invoices', [/Pipe invoices/]],
      ['shop-login', [/Secret signing-key/, /shop-auth:1 cannot start/]],
      ['invoices,baskets', [/Pipe invoices/, /Pipe baskets/]],
      ['pay-cron, shop-cron', [/pay-cron:2 was/, /shop-cron:2 was/]],
      ['{pay, shop}-api:2', [/pay-api:2 and shop-api:2 keep/, /pay-api:2 and shop-api:2 changed/]],
    ])('the filter %s shows its findings', async (text, titles) => {
      const page = await open(teamsUrl);
      await page.getByLabel('Family or launcher').fill(text);
      expect(await textsOf(page, 'h3')).toEqual(titles.map((title) => expect.stringMatching(title)));
    });

    test('the tiles follow the filter, which outlasts a click on each and the way back', async () => {
      const page = await open(teamsUrl);
      await page.getByLabel('Family').fill('pay-cron');
      expect(await textsOf(page, 'nav b')).toEqual(['0', '0', '1', '0', '1', '1']);
      for (const tile of await page.locator('nav a').all()) {
        await tile.click();
        expect(await page.getByLabel('Family').inputValue()).toBe('pay-cron');
      }
      for (const place of ['#families', '#warning', '']) {
        await page.goBack();
        expect(page.url()).toBe(teamsUrl + place);
        expect(await textsOf(page, '.family b')).toEqual(['pay-cron']);
      }
    });

    test('the headline, its colour and the title follow the filter', async () => {
      const page = await open(teamsUrl);
      const whole = await page.locator('h1').innerText();
      for (const [text, headline, tone] of [
        ['pay-api', 'Filtered: 1 outage now. 2 findings.', 'critical'],
        ['pay-cron', 'Filtered: 1 finding.', 'warning'],
        ['pya-', 'Filtered: nothing on this page matches.', 'neutral'],
        ['', whole, 'critical'],
      ]) {
        await page.getByLabel('Family').fill(text);
        expect(await textsOf(page, `h1.${tone}`)).toEqual([headline]);
        expect(await page.title()).toBe(`drift-watch: ${headline}`);
      }
    });

    test("under a filter, a failed read is still shown, but not the other team's names in it", async () => {
      function fill(cloud) {
        fillTwoTeams(cloud);
        cloud.fault = ({ action }) => action === 'DescribeServices' && new AwsError('AccessDeniedException');
      }
      const page = await open(await urlOf(['scan'], { fill }));
      expect(await page.locator('main').innerText()).toContain('shop-login');
      await page.getByLabel('Family').fill('pay-');
      await page.evaluate("dispatchEvent(new Event('beforeprint'))");
      await page.emulateMedia({ media: 'print' });
      expect(await page.locator('h1').innerText()).toMatch(/^Filtered: .* INCOMPLETE/);
      expect(await page.locator('main').innerText()).toContain('ecs:DescribeServices was denied');
      expect(await page.locator('body').innerText()).not.toContain('shop');
    });

    test('an address that leads outside the filter clears it, and going back restores it', async () => {
      const page = await open(teamsUrl);
      await page.getByLabel('Family').fill('pay-cron');
      await page.goto(`${teamsUrl}#broken`);
      await page.locator('#broken').waitFor();
      await page.goBack();
      await page.locator('#broken').waitFor({ state: 'hidden' });
      expect(await page.getByLabel('Family').inputValue()).toBe('pay-cron');
    });

    test('at the default depth, it ranks families by all their no-ops, and lists no other', async () => {
      const page = await open(teamsUrl);
      const worstFirst = Object.entries({ ...NOOPS, 'pay-cron': 1, 'shop-cron': 1 }).sort(([, a], [, b]) => b - a);
      const rows = await page.locator('tbody tr').allInnerTexts();
      expect(rows.map((row) => row.split(' of ')[0])).toEqual(worstFirst.map((row) => row.join('\t')));
      expect(await page.locator('#churn').innerText()).not.toContain('more');
    });

    test('with too many no-ops to count, it stops reading and says so', async () => {
      function fill(cloud) {
        for (let index = 0; index < 2000; index++) cloud.scope().register(`ci-${index % 20}`, definition());
      }
      const page = await open(await urlOf(['scan'], { fill }));
      expect((await textsOf(page, 'tbody tr'))[0]).toBe('ci-0\t33 of 33, and maybe more\t100');
      expect(await page.locator('#churn').innerText()).toContain('--depth');
    });
  });

  describe('a report on 300 families', () => {
    test('is a summary with a way to each part, and gives no advice on plain deploys', async () => {
      const page = await open(reportUrl);
      expect(await page.locator('h1').innerText()).toMatch(
        /^94 findings: 8 critical, 86 warning. \d{3} plain deploys.$/,
      );
      expect(await heightOf(page)).toBeLessThan(6000);
      expect(await page.getByText('has a new image').count()).toBe(0);
      for (const link of await page.locator('nav a').all()) {
        await link.click();
        const heading = page.locator(`${await link.getAttribute('href')} h2`);
        expect((await heading.boundingBox()).y).toBeLessThan(720);
      }
      expect(page.incidents).toEqual([]);
    });

    test('lists troubled families first, and groups findings as the alerts do', async () => {
      const page = await open(reportUrl);
      const families = await textsOf(page, '.family > summary');
      expect(families.slice(0, 8).every((text) => text.includes('1 critical'))).toBe(true);
      expect(await textsOf(page, 'h3')).toContain('warning 60 families changed in the same way');
    });

    test.each(['pay-', 'pay-*', 'PAY-?', '{pay,none}-*'])(
      'with %s and critical, shows all 7 of that team',
      async (text) => {
        const page = await open(reportUrl);
        await page.getByLabel('Family').fill(text);
        await page.getByLabel('Severity').selectOption('critical');
        expect(await countOf(page)).toBe('Showing 7 of 94 findings and 7 of 300 families.');
        expect((await textsOf(page, 'h3')).sort()).toEqual([
          expect.stringContaining('4 pipes'),
          ...[1, 2, 3].map((index) => expect.stringContaining(`pay-${index}:5 gained`)),
        ]);
        expect(await textsOf(page, '.names li')).toEqual(['queue-4', 'queue-5', 'queue-6', 'queue-7']);
      },
    );

    test("a prefix does not match a role's name, nor a severity a family's", async () => {
      const page = await open(reportUrl);
      await page.getByLabel('Severity').selectOption('critical');
      expect(await page.locator('main').innerText()).not.toContain('critical-reports:2');
      await page.getByLabel('Family').fill('ops-');
      expect(await textsOf(page, 'h3')).toEqual([expect.stringContaining('ops-1:5 gained')]);
    });

    test('filters by account, and says when nothing matches', async () => {
      const page = await open(reportUrl);
      await page.getByLabel('Account').selectOption({ label: `staging (${STAGING})` });
      expect(await countOf(page)).toBe('Showing 0 of 94 findings and 98 of 300 families.');
      await page.getByLabel('Family').fill('([{\\');
      expect([await countOf(page), await textsOf(page, 'h2')]).toEqual([expect.stringContaining('0 of 300'), []]);
      expect(page.incidents).toEqual([]);
    });

    test('lists only the families with no-ops, the worst first', async () => {
      const page = await open(reportUrl);
      expect(await textsOf(page, 'tbody a')).toEqual(['churn-z', 'churn-b', 'churn-a']);
    });

    test('filters a long list before cutting it, and the file stays small', async () => {
      const page = await open(reportUrl);
      await page.getByLabel('Family').fill('pay-');
      expect(await page.locator('main').innerText()).not.toMatch(/ops-\d/);
      await page.locator('#warning').getByRole('button', { name: 'Show 15 more' }).click();
      expect(await textsOf(page, '#warning h3')).toHaveLength(30);
      expect((await page.content()).length).toBeLessThan(600_000);
    });

    test('web:42 shows its card, and its timeline with that step open', async () => {
      const page = await open(reportUrl);
      await page.getByLabel('Family').fill('web:42');
      expect(await textsOf(page, 'h3')).toEqual(['warning web:42 changed']);
      expect(await textsOf(page, '.family b')).toEqual(['web']);
      expect(await textsOf(page, '.step dd')).toContain('2048 -> 512');
    });

    test("a card's link opens its family's timeline, even beyond the end of the list", async () => {
      const page = await open(reportUrl);
      await page.locator('#warning').getByRole('button').click();
      await page.getByRole('link', { name: 'timeline of web', exact: true }).click();
      expect(await textsOf(page, '.family:target .step')).toHaveLength(3);
      expect((await page.locator('.family:target').boundingBox()).y).toBeLessThan(720);
    });

    test('after following a console link and going back, the filter still applies', async () => {
      const page = await open(reportUrl);
      await page.getByLabel('Family').fill('web:42');
      await page.getByLabel('Severity').selectOption('warning');
      await page.locator('a:visible', { hasText: 'AWS console' }).click();
      await page.waitForURL(/console\.aws/);
      await page.goBack();
      await page.getByText('Showing 1 of 94 findings').waitFor();
      expect(await page.getByLabel('Family').inputValue()).toBe('web:42');
      expect(await textsOf(page, 'h3')).toEqual(['warning web:42 changed']);
    });

    test('the filter outlasts a link within the page and a reload', async () => {
      const page = await open(reportUrl);
      await page.getByLabel('Family').fill('web:42');
      await page.getByLabel('Severity').selectOption('warning');
      await page.getByRole('link', { name: 'timeline of web', exact: true }).click();
      await page.waitForURL(/#/);
      await page.reload();
      expect(await countOf(page)).toContain('Showing 1 of 94 findings');
      expect(await page.getByLabel('Severity').inputValue()).toBe('warning');
    });

    test('in print, the changes and their reasons are shown, and the page is as it was afterwards', async () => {
      const page = await open(reportUrl);
      await page.getByLabel('Family').fill('churn-');
      const reason = page.locator('.family:not([hidden]) .step dd', { hasText: 'the default is' }).first();
      const isShown = () => reason.evaluate((element) => element.checkVisibility());
      expect(await isShown()).toBe(false);
      await page.evaluate("dispatchEvent(new Event('beforeprint'))");
      expect(await isShown()).toBe(true);
      await page.evaluate("dispatchEvent(new Event('afterprint'))");
      expect(await isShown()).toBe(false);
      await page.emulateMedia({ media: 'print' });
      expect(await isShown()).toBe(true);
    });

    test('on a phone, nothing is wider than the screen, and ignored differences are a list', async () => {
      const page = await open(reportUrl, PHONE);
      await page.getByLabel('Family').fill('churn-z:80');
      const [path, reason] = await Promise.all(
        ['dt', 'dd'].map((name) => page.locator(`.step ${name}:visible`).first().boundingBox()),
      );
      expect(reason.y).toBeGreaterThanOrEqual(path.y + path.height);
      expect(await widthOf(page)).toBe(390);
      await page.getByLabel('Family').fill('');
      expect(await widthOf(page)).toBe(390);
    });

    test('without its script, it shows every finding and no dead control', async () => {
      const page = await open(reportUrl, { javaScriptEnabled: false });
      expect(await page.locator('article:visible').count()).toBe(
        await page.locator('article:not(.alike > *), .whole').count(),
      );
      expect(await page.locator('form:visible, button:visible').count()).toBe(0);
    });
  });
});
