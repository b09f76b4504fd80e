import { json as asJson } from '../base/escape.ts';
import { doctor } from '../workflows/setup/doctor.ts';
import { renderDiagnoses } from '../workflows/setup/lines.ts';
import { print, terminalOptions } from './output.ts';

export async function doctorCommand({ json }: { json?: boolean }): Promise<void> {
  const diagnoses = await doctor();
  print(json ? asJson(diagnoses) : renderDiagnoses(diagnoses, terminalOptions(process.stdout)));
}
