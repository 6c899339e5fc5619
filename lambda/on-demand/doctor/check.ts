import type { DoctorCheck } from '../../../core/contract/answers';

export const passed = (name: string, detail: string): DoctorCheck => ({ name, ok: true, detail, fix: '' });

export const remark = (name: string, detail: string, fix = ''): DoctorCheck => ({
  name,
  ok: true,
  remark: true,
  detail,
  fix,
});

export const failed = (name: string, detail: string, fix: string): DoctorCheck => ({ name, ok: false, detail, fix });
