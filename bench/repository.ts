// `check .` on a made-up repository of Terraform source, in two sizes.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Report } from '../core/findings/report';
import { times } from '../test/support/builders';
import { childEnvironment, ROOT } from '../test/support/environment';
import { Scratch } from '../test/support/run';
import { held, printTable, race } from './report';

const SERVICES_PER_ROOT = 10;

const MODULE = `variable "name" {}
variable "memory" {}
variable "settings" {}

resource "aws_ecr_repository" "this" {
  name = var.name
}

resource "aws_ecs_task_definition" "this" {
  family                   = var.name
  cpu                      = 256
  memory                   = var.memory
  network_mode             = "awsvpc"
  requires_compatibilities = ["FARGATE"]
  container_definitions = templatefile("\${path.module}/containers.json.tftpl", {
    image       = "\${aws_ecr_repository.this.repository_url}:1"
    environment = [for name, value in var.settings : { name = name, value = value }]
  })
}

resource "aws_ecs_service" "this" {
  name            = var.name
  task_definition = aws_ecs_task_definition.this.arn
  network_configuration {
    subnets = data.aws_subnets.private.ids
  }
}
`;

const TEMPLATE = '[{"name": "app", "image": "${image}", "environment": ${jsonencode(environment)}}]';

/** The first service of each root has a size that Fargate refuses. */
const service = (root: number, index: number): string => `module "service_${index}" {
  source = "../../modules/service"
  name   = "service-${root}-${index}"
  memory = ${index === 0 ? 4096 : 512}
  settings = {
${times(20, (n) => `    SETTING_${n} = "\${var.stage}-${n}"`).join('\n')}
  }
}
`;

const bucket = (index: number): string => `resource "aws_s3_bucket" "b${index}" {\n  bucket = "b${index}"\n}\n`;

function saveRepository(scratch: Scratch, roots: number): string {
  const save = (path: string, text: string): string => scratch.save(join(String(roots), path), text);
  save('modules/service/main.tf', MODULE);
  save('modules/service/containers.json.tftpl', TEMPLATE);
  for (let root = 0; root < roots; root++) {
    save(`roots/${root}/variables.tf`, 'variable "stage" {}\n');
    times(SERVICES_PER_ROOT, (index) => save(`roots/${root}/service-${index}.tf`, service(root, index)));
    save(`storage/${root}/main.tf`, times(50, bucket).join('\n'));
  }
  return join(scratch.path, String(roots));
}

function checkRepository(cwd: string, roots: number): void {
  const args = [join(ROOT, 'dist/bin/drift-watch.js'), 'check', '.', '--format', 'json'];
  const { stdout } = spawnSync(process.execPath, args, { cwd, env: childEnvironment(), maxBuffer: Infinity });
  const { findings, unjudged } = JSON.parse(stdout.toString()) as Report;
  if (findings.length !== roots || unjudged.length > 0) throw new Error('The repository was not judged in full.');
}

export async function repository(): Promise<void> {
  const scratch = new Scratch();
  const sizes = [10, 100];
  const checks = sizes.map((roots) => {
    const folder = saveRepository(scratch, roots);
    return () => checkRepository(folder, roots);
  });
  const milliseconds = await race(3, ...checks);
  scratch.remove();

  const [small = NaN] = milliseconds;
  const rows = sizes.map((roots, index) => {
    const time = milliseconds[index] ?? NaN;
    return [roots, roots * SERVICES_PER_ROOT, held(`${(time / 1000).toFixed(1)} s`, time <= 10 * small)];
  });
  printTable('A repository of Terraform source', ['Roots', 'Services', '`check .`'], rows);
}
