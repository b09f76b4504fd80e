import { json as asJson } from '../formats/escape.ts';
import { renderDiagnoses } from '../formats/terminal-setup.ts';
import { doctor } from '../setup/doctor.ts';
import { print, terminalOptions } from './output.ts';

export async function doctorCommand({ json }: { json?: boolean }): Promise<void> {
  const diagnoses = await doctor();
  print(json ? asJson(diagnoses) : renderDiagnoses(diagnoses, terminalOptions(process.stdout)));
}
