import { renderDiagnoses } from '../formats/terminal-setup.ts';
import { doctor } from '../setup/doctor.ts';
import { print, terminalOptions } from './output.ts';

export async function doctorCommand({ json }: { json?: boolean }): Promise<void> {
  const diagnoses = await doctor();
  print(json ? JSON.stringify(diagnoses, null, 2) : renderDiagnoses(diagnoses, terminalOptions(process.stdout)));
}
