// The page of a check of files, used in Chromium as a person would use it.
import { join } from 'node:path';
import { reportHtml } from '../../cli/format/html/report';
import { colourOf, countOf, inChromium, PHONE, textsOf, usePages } from '../support/browser';
import { definition, pipe } from '../support/builders';
import { check } from '../support/checking';
import { run } from '../support/run';

const ROOT = join(__dirname, '../..');
const EXAMPLE = join(ROOT, 'examples/account');
const HOSTILE = '<script>alert(1)</script><img src=x> "\'';

inChromium('in Chromium', () => {
  const { scratch, save, urlOf, open } = usePages();

  test.each([
    ['the built command', () => urlOf(['check', EXAMPLE])],
    ['this process', async () => save(reportHtml(await check([EXAMPLE]), 0))],
    [
      'tsx',
      async () => {
        const args = ['--import', 'tsx', 'bin/drift-watch.ts', 'check', EXAMPLE, '--format', 'html'];
        return save((await run(process.execPath, args, { cwd: ROOT })).out);
      },
    ],
  ])('from %s, the script runs under the policy, and the tiles count as the headline does', async (_, make) => {
    const page = await open(await make());
    expect(await page.locator('h1').innerText()).toContain('6 findings: 1 critical, 5 warning.');
    expect((await textsOf(page, 'nav a')).slice(0, 2)).toEqual(['Critical 1', 'Warnings 5']);
    expect(await countOf(page)).toContain('Showing 6 of 6 findings');
    expect(await page.locator('meta[http-equiv]').getAttribute('content')).toMatch(
      /^default-src 'none'; img-src data:; style-src 'sha256-\S+'; script-src 'sha256-\S+'$/,
    );
    expect(page.incidents).toEqual([]);
  });

  describe('a report on files', () => {
    const healthy = () => scratch.save('good.json', { ...definition(), family: 'web' });
    const planWith = (after, after_unknown = {}) => {
      const values = (container) => ({
        family: 'web',
        container_definitions: JSON.stringify([{ name: 'app', image: 'app:1', ...container }]),
      });
      const change = {
        actions: ['delete', 'create'],
        before: values({ memory: 2048 }),
        after: after ? values(after) : { family: 'web' },
        after_unknown,
      };
      const resource = {
        address: 'aws_ecs_task_definition.web',
        mode: 'managed',
        type: 'aws_ecs_task_definition',
        name: 'web',
        change,
      };
      return scratch.save('plan.json', { format_version: '1.2', resource_changes: [resource] });
    };

    test.each([
      ['cuts memory', () => planWith({ memory: 512 }), '2048 -> 512'],
      ['cannot be told', () => planWith(undefined, { container_definitions: true }), 'known only after apply'],
    ])('a plan that %s says so on the first screen', async (_, plan, words) => {
      const page = await open(await urlOf(['check', plan()]), PHONE);
      expect(await page.locator('h1').innerText()).toContain('1 change to review');
      expect((await page.getByText(words).first().boundingBox()).y).toBeLessThan(800);
    });

    test("a plan's changes and unjudged resources are filtered too", async () => {
      const added = (name, family) => ({
        address: `aws_ecs_task_definition.${name}`,
        mode: 'managed',
        type: 'aws_ecs_task_definition',
        name,
        change: {
          actions: ['create'],
          before: null,
          after: { family },
          after_unknown: { container_definitions: true },
        },
      });
      const resource_changes = [added('first', 'pay-api'), added('second', 'shop-api'), added('pay_cron', undefined)];
      const page = await open(
        await urlOf(['check', scratch.save('teams.json', { format_version: '1.2', resource_changes })]),
      );
      expect(await textsOf(page, 'h3')).toEqual([
        expect.stringContaining('3 resources would be added'),
        expect.stringContaining('3 resources: '),
      ]);
      await page.getByLabel('Family').fill('pay-');
      expect(await countOf(page)).toBe('Showing 2 of 3 changes to review and 2 of 3 unjudged resources.');
      expect(await page.locator('main').innerText()).not.toMatch(/shop|second/);
      expect(await page.locator('#unjudged').innerText()).toMatch(/\.first[^]*\.pay_cron/);
    });

    test("an unreadable file is named, alone or beside a good one, and never in the all-clear's colour", async () => {
      const allClear = await open(await urlOf(['check', healthy()]));
      expect(await allClear.locator('h1').innerText()).toBe('No findings.');
      const broken = scratch.save('broken.json', '{"containerDefinitions": [');
      for (const paths of [[broken], [broken, healthy()]]) {
        const page = await open(await urlOf(['check', ...paths]));
        expect(await page.locator('h1').innerText()).toContain('INCOMPLETE');
        expect(await page.locator('h1').innerText()).not.toContain('No findings.');
        expect(await page.getByRole('alert').innerText()).toMatch(/broken.json.*cut off/);
        expect(await colourOf(page)).not.toBe(await colourOf(allClear));
      }
    });

    test('a filter closes the list of unreadable files, and the page still says that it is incomplete', async () => {
      const broken = scratch.save('shop.json', '{"containerDefinitions": [');
      const page = await open(await urlOf(['check', EXAMPLE, broken]));
      const colour = await colourOf(page);
      await page.getByLabel('Family').fill('pay-');
      expect(await page.locator('h1').innerText()).toMatch(/^Filtered: nothing on this page matches. INCOMPLETE/);
      expect(await colourOf(page)).toBe(colour);
      expect(await page.locator('body').innerText()).not.toContain('shop');
      await page.getByText('Why it is incomplete').click();
      expect(await page.getByRole('alert').innerText()).toContain('shop.json');
    });

    test('any other error gives a page too', async () => {
      const page = await open(await urlOf(['changes', '--since', 'soon']));
      expect(await page.getByRole('alert').innerText()).toContain('"soon" is not a time');
    });

    test('names stay text, the page asks for nothing, and it follows the theme', async () => {
      const saved = [
        { ...definition(), family: 'web', revision: 1 },
        { ...definition({ environment: [{ name: HOSTILE, value: 'x' }] }), family: 'web', revision: 2 },
        pipe('web', { Name: 'app', Memory: 0 }, { Name: HOSTILE }),
      ];
      const page = await open(await urlOf(['check', scratch.save('hostile.json', saved)]));
      expect(await page.locator('h3').first().innerText()).toContain('<script>alert(1)</script><img src=x>');
      expect([await page.locator('script').count(), await page.locator('img').count()]).toEqual([1, 0]);
      const light = await colourOf(page);
      await page.emulateMedia({ colorScheme: 'dark' });
      expect(await colourOf(page)).not.toBe(light);
      expect(page.incidents).toEqual([]);
    });
  });
});
