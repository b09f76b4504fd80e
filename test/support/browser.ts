// A headless Chromium or Chrome, where the machine has one.
import { chromium } from 'playwright-core';
import { findBrowser } from '../../scripts/lib/system-packages.mjs';

/** For `test.skipIf`. In CI nothing is skipped. */
export const NO_BROWSER = !process.env.CI && findBrowser() === undefined;

// It looks up its maker's hosts at every start.
const args = ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND'];

export const launchBrowser = () => chromium.launch({ executablePath: findBrowser(), args });
